use crate::Error;

/// The direction in which the level moves through a function's values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Sweep {
    /// Upward. Components are born at minima, and a class that never dies has a death of +∞.
    #[default]
    Sublevel,
    /// Downward. Components are born at maxima, and a class that never dies has a death of −∞.
    Superlevel,
}

impl Sweep {
    /// Integers that ascend as the sweep meets the values.
    pub(crate) fn keys(self, values: &[f64]) -> Result<Vec<i64>, Error> {
        if let Some(vertex) = values.iter().position(|value| value.is_nan()) {
            return Err(Error::BadValue { vertex, value: f64::NAN });
        }
        let key = |value: &f64| {
            // Adding zero makes the two zeros tie.
            let bits = (self.sign() * value + 0.0).to_bits() as i64;
            bits ^ ((bits >> 63) & i64::MAX)
        };
        Ok(values.iter().map(key).collect())
    }

    fn sign(self) -> f64 {
        if self == Self::Sublevel { 1.0 } else { -1.0 }
    }
}

/// The vertex at which a class is born, and that at which it dies.
pub(crate) type Pair = (u32, Option<u32>);

/// The classes of one dimension, the longest-lived first. Those that die at birth are left out.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Diagram {
    /// Each class's birth and death: values of the function, unrounded, or an infinite death.
    pub points: Vec<[f64; 2]>,
    /// For each point, the vertex that has its birth value and the one that has its death value.
    /// Among equal values, lower vertex numbers come first in the sweep.
    pub vertices: Vec<(u32, Option<u32>)>,
}

impl Diagram {
    /// How long each class lives, in descending order.
    pub fn lifetimes(&self) -> impl Iterator<Item = f64> {
        self.points.iter().map(lifetime)
    }

    /// The same classes, with each vertex `v` called `numbers[v]`.
    ///
    /// # Panics
    /// If `numbers` has no entry for one of the vertices.
    pub fn renumbered(mut self, numbers: &[u32]) -> Self {
        for (birth, death) in &mut self.vertices {
            (*birth, *death) = (numbers[*birth as usize], death.map(|v| numbers[v as usize]));
        }
        self
    }

    pub(crate) fn new(pairs: Vec<Pair>, values: &[f64], sweep: Sweep) -> Self {
        let never = sweep.sign() * f64::INFINITY;
        let point = |&(birth, death): &Pair| {
            [values[birth as usize], death.map_or(never, |death| values[death as usize])]
        };
        let mut classes: Vec<_> = pairs.into_iter().map(|pair| (point(&pair), pair)).collect();
        classes.retain(|([birth, death], _)| birth != death);
        classes.sort_unstable_by(|(a, a_pair), (b, b_pair)| {
            let earlier = || (sweep.sign() * a[0]).total_cmp(&(sweep.sign() * b[0]));
            let longer = lifetime(b).total_cmp(&lifetime(a));
            longer.then_with(earlier).then_with(|| a_pair.cmp(b_pair))
        });
        let (points, vertices) = classes.into_iter().unzip();
        Self { points, vertices }
    }
}

#[inline(always)]
pub(crate) fn lifetime([birth, death]: &[f64; 2]) -> f64 {
    (death - birth).abs()
}

/// The rows in which neither birth nor death is infinite.
pub fn without_infinite(points: &[[f64; 2]]) -> Vec<[f64; 2]> {
    points.iter().filter(|point| !point.iter().any(|value| value.is_infinite())).copied().collect()
}

/// The rows with each value moved into `[low, high]`. With the range of the function, a class
/// that never dies then ends where the sweep does.
pub fn clamped(points: &[[f64; 2]], [low, high]: [f64; 2]) -> Vec<[f64; 2]> {
    let clamp = |value: f64| if value.is_nan() { value } else { value.max(low).min(high) };
    points.iter().map(|point| point.map(clamp)).collect()
}
