//! Judgements of style: which of two shapes goes better with a third.

use std::collections::BTreeMap;

use rand::{SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64;

use crate::{Error, choice::logistic_loss};

/// "`closer` is more like `anchor` in style than `farther` is". Shapes are numbered from 0.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Triplet {
    /// The shape that the others are compared with.
    pub anchor: usize,
    /// The one that suits it better.
    pub closer: usize,
    /// The one that suits it less.
    pub farther: usize,
    /// The weight of the judgement, such as the share of people who made it. The share who said
    /// the opposite goes into a triplet of its own.
    pub confidence: f64,
}

impl Triplet {
    /// With a confidence of 1.
    pub fn new(anchor: usize, closer: usize, farther: usize) -> Self {
        Self { anchor, closer, farther, confidence: 1.0 }
    }

    /// Sets each `chosen` option against each one that was passed over: the two best of six give
    /// eight triplets. Wilber, Kwak and Belongie, *Cost-Effective HITs for Relative Similarity
    /// Comparisons* (2014).
    pub fn from_choice(anchor: usize, options: &[usize], chosen: &[usize]) -> Vec<Self> {
        let passed_over = || options.iter().filter(|option| !chosen.contains(option));
        let beaten =
            |&best: &usize| passed_over().map(move |&other| Self::new(anchor, best, other));
        chosen.iter().flat_map(beaten).collect()
    }

    /// Draws about `count` triplets from the style, if it is known, and the object type of each
    /// shape. Every shape with a style is an anchor equally often.
    ///
    /// `closer` has the anchor's style and `farther` another. Those two are of one type, which is
    /// not the anchor's, so that type gives nothing away. For an anchor that has no such
    /// companions, any types will do. A style with one example is only ever `farther`.
    pub fn from_styles(shapes: &[(Option<&str>, &str)], count: usize, seed: u64) -> Vec<Self> {
        let mut groups = BTreeMap::<_, Vec<usize>>::new();
        for (shape, &(style, kind)) in shapes.iter().enumerate() {
            if let Some(style) = style {
                groups.entry((style, kind)).or_default().push(shape);
            }
        }
        let per_anchor = count.div_ceil(groups.values().map(Vec::len).sum::<usize>().max(1));
        let members = |wanted: &dyn Fn(&str, &str) -> bool| -> Vec<usize> {
            let chosen = groups.iter().filter(|((style, kind), _)| wanted(style, kind));
            chosen.flat_map(|(_, shapes)| shapes).copied().collect()
        };
        let mut random = Pcg64::seed_from_u64(seed);
        let mut triplets = Vec::new();
        for (&(style, kind), anchors) in &groups {
            let mut contests: Vec<_> = (groups.iter())
                .filter(|((other_style, other_kind), _)| {
                    *other_style == style && *other_kind != kind
                })
                .map(|((_, of), alike)| (alike.clone(), members(&|s, k| s != style && k == *of)))
                .filter(|(_, unlike)| !unlike.is_empty())
                .collect();
            if contests.is_empty() {
                contests.push((members(&|s, _| s == style), members(&|s, _| s != style)));
            }
            for &anchor in anchors {
                triplets.extend((0..per_anchor).filter_map(|_| {
                    let (alike, unlike) = contests.choose(&mut random)?;
                    let closer = alike.choose_multiple(&mut random, 2).find(|&&s| s != anchor)?;
                    Some(Self::new(anchor, *closer, *unlike.choose(&mut random)?))
                }));
            }
        }
        triplets
    }

    /// The weighted negative log-likelihood and its derivative, if `closer` is chosen with
    /// probability sigmoid(`margin`). The margin is the distance to `farther` less that to `closer`.
    pub(crate) fn loss(&self, margin: f64) -> (f64, f64) {
        let (value, slope) = logistic_loss(margin);
        (self.confidence * value, self.confidence * slope)
    }

    /// The sum of the confidences, after checking them and the numbers of the shapes.
    pub(crate) fn total_confidence(triplets: &[Self], shapes: usize) -> Result<f64, Error> {
        for (triplet, Self { anchor, closer, farther, confidence }) in triplets.iter().enumerate() {
            let cause = if *anchor.max(closer).max(farther) >= shapes {
                format!("it names shapes {anchor}, {closer} and {farther}, of only {shapes}")
            } else if !(0.0..=1e12).contains(confidence) {
                format!("its confidence is {confidence}")
            } else {
                continue;
            };
            return Err(Error::Triplet { triplet, cause });
        }
        Ok(triplets.iter().map(|triplet| triplet.confidence).sum())
    }
}

/// The share of the triplets, by confidence, that `distance` orders rightly; none without any.
/// A tie counts half.
pub fn agreement(triplets: &[Triplet], distance: impl Fn(usize, usize) -> f32) -> Option<f64> {
    let credit = |triplet: &Triplet| {
        let [near, far] = [triplet.closer, triplet.farther].map(|s| distance(triplet.anchor, s));
        triplet.confidence * if near == far { 0.5 } else { f64::from(u8::from(near < far)) }
    };
    let total: f64 = triplets.iter().map(|triplet| triplet.confidence).sum();
    (total > 0.0).then(|| triplets.iter().map(credit).sum::<f64>() / total)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::minimise::gradient_error;

    #[test]
    fn two_best_of_six_give_eight_triplets() {
        let triplets = Triplet::from_choice(0, &[1, 2, 3, 4, 5, 6], &[2, 5]);
        let pairs: Vec<_> = triplets.iter().map(|t| (t.closer, t.farther)).collect();
        assert_eq!(pairs, [(2, 1), (2, 3), (2, 4), (2, 6), (5, 1), (5, 3), (5, 4), (5, 6)]);
    }

    #[test]
    fn labels_give_triplets_across_types() {
        let style = |i: usize| [Some("plain"), Some("ornate"), None][i % 3];
        let mut shapes: Vec<_> = (0..24).map(|i| (style(i), ["bed", "chair"][i % 2])).collect();
        shapes.push((Some("lone"), "bed"));
        let triplets = Triplet::from_styles(&shapes, 170, 0);
        assert_eq!(triplets.len(), 160);
        assert!(triplets.iter().any(|triplet| triplet.farther == 24));
        for triplet in triplets {
            let [a, b, c] = [triplet.anchor, triplet.closer, triplet.farther].map(|s| shapes[s]);
            assert!(a.0 == b.0 && a.0 != c.0 && c.0.is_some() && a.1 != b.1 && b.1 == c.1);
        }
    }

    #[test]
    fn one_type_still_gives_triplets() {
        let shapes = [(Some("a"), ""), (Some("a"), ""), (Some("b"), "")];
        let expected = [Triplet::new(0, 1, 2), Triplet::new(1, 0, 2)];
        assert_eq!(Triplet::from_styles(&shapes, 3, 0), expected);
    }

    #[test]
    fn the_loss_is_logistic_and_never_overflows() {
        let triplet = Triplet { confidence: 0.5, ..Triplet::new(0, 1, 2) };
        assert_eq!(triplet.loss(0.0), (0.5 * 2_f64.ln(), -0.25));
        assert_eq!((triplet.loss(-1e4), triplet.loss(1e4)), ((5e3, -0.5), (0.0, 0.0)));
        let error = gradient_error(&[-0.7], |x, gradient| {
            gradient[0] = triplet.loss(x[0]).1;
            triplet.loss(x[0]).0
        });
        assert!(error < 1e-8);
    }

    #[test]
    fn agreement_weighs_by_confidence_and_halves_ties() {
        let wrong = Triplet { confidence: 2.0, ..Triplet::new(1, 3, 2) };
        let triplets = [Triplet::new(0, 1, 2), Triplet::new(1, 0, 2), wrong];
        assert_eq!(agreement(&triplets, |a, b| a.abs_diff(b) as f32), Some(1.5 / 4.0));
        assert_eq!(Triplet::total_confidence(&triplets, 4).unwrap(), 4.0);
        assert!(Triplet::total_confidence(&triplets, 3).is_err());
    }
}
