/// Lengths within this factor count as equal, and neither beats the other.
pub(super) const TIE: f64 = 1.0 + 1e-12;

/// Straight paths that cross a side between `from` and `to`, in that side's coordinates. They come
/// from a vertex that is `offset` from the source, and lies at `(x, −depth)` when unfolded.
#[derive(Debug, Clone, Copy)]
pub(super) struct Window {
    pub from: f64,
    pub to: f64,
    pub x: f64,
    pub depth: f64,
    pub offset: f64,
}

#[inline(always)]
pub(super) fn norm(x: f64, y: f64) -> f64 {
    (x * x + y * y).sqrt()
}

impl Window {
    /// The length of the path to a point of the side.
    #[inline(always)]
    pub fn distance(&self, at: f64) -> f64 {
        self.offset + norm(at - self.x, self.depth)
    }

    /// The same paths, on a side of this length that runs the other way.
    #[inline(always)]
    pub fn reversed(&self, length: f64) -> Self {
        Self { from: length - self.to, to: length - self.from, x: length - self.x, ..*self }
    }

    /// Where the line to the apex crosses the side, and the length of the path along it.
    #[inline(always)]
    pub fn towards(&self, [x, y]: [f64; 2]) -> (f64, f64) {
        let (run, rise) = (x - self.x, y + self.depth);
        (self.x + run * (self.depth / rise), self.offset + norm(run, rise))
    }

    /// The paths that reach the side from the origin to `apex`, in its coordinates. If `to_apex`,
    /// the last of them meets the apex.
    #[inline(always)]
    pub fn unfolded(&self, [x, y]: [f64; 2], length: f64, to_apex: bool) -> Self {
        let hit = |at: f64| {
            let share = at * self.depth / (x * self.depth - y * (at - self.x));
            length * share.clamp(0.0, 1.0)
        };
        let (cosine, sine) = (x / length, y / length);
        Self {
            from: hit(self.from),
            to: if to_apex { length } else { hit(self.to) },
            x: cosine * self.x - sine * self.depth,
            depth: sine * self.x + cosine * self.depth,
            offset: self.offset,
        }
    }

    /// Cuts off each end where some of `earlier` are as short. They are sorted by their start.
    pub fn trim(&mut self, earlier: &[Self]) {
        for old in earlier {
            if old.from <= self.from && self.from < old.to && self.is_matched_by(old) {
                self.from = old.to;
            }
        }
        for old in earlier.iter().rev() {
            if old.from < self.to && self.to <= old.to && self.is_matched_by(old) {
                self.to = old.from;
            }
        }
    }

    /// Whether `other` is as short wherever the two overlap. Their difference has one extremum,
    /// where the paths are parallel.
    fn is_matched_by(&self, other: &Self) -> bool {
        let (from, to) = (self.from.max(other.from), self.to.min(other.to));
        let parallel = (self.x * other.depth - other.x * self.depth) / (other.depth - self.depth);
        let places = [from, to, parallel.max(from).min(to)];
        places.into_iter().all(|at| other.distance(at) <= self.distance(at) * TIE)
    }
}
