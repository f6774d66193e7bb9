//! Sorts the classes into sets whose members exclude each other.

use std::{cmp::Reverse, collections::BTreeSet};

/// One question about every shape, such as "which base?" or "arms or none?".
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Facet {
    /// The classes. `None` stands for none of them, and is there if some labelled shape has none.
    pub answers: Vec<Option<usize>>,
    /// Each labelled shape and the place of its answer, in order of answer and then shape.
    pub given: Vec<(usize, usize)>,
}

/// `members` lists each class's labelled shapes. Classes share a facet only if they share no shape.
///
/// A class starts a facet, which then takes in the others that fit. The facet that answers for the
/// most shapes is kept, and the rest are sorted in the same way.
pub(super) fn facets(members: &[BTreeSet<usize>]) -> Vec<Facet> {
    let labelled: BTreeSet<usize> = members.iter().flatten().copied().collect();
    let overlaps: Vec<Vec<bool>> =
        members.iter().map(|a| members.iter().map(|b| !a.is_disjoint(b)).collect()).collect();
    let mut pending: Vec<usize> = (0..members.len()).collect();
    pending.sort_by_key(|&class| (Reverse(members[class].len()), members[class].first()));

    let mut facets = Vec::new();
    loop {
        let grow = |&seed: &usize| {
            let mut classes = vec![seed];
            for &class in &pending {
                if classes.iter().all(|&other| !overlaps[class][other]) {
                    classes.push(class);
                }
            }
            classes
        };
        let covered =
            |classes: &Vec<usize>| classes.iter().map(|&c| members[c].len()).sum::<usize>();
        let Some(classes) = pending.iter().take(SEEDS).rev().map(grow).max_by_key(covered) else {
            return facets;
        };
        pending.retain(|class| !classes.contains(class));

        let (mut given, mut rest) = (Vec::new(), labelled.clone());
        for (answer, &class) in classes.iter().enumerate() {
            given.extend(members[class].iter().map(|&shape| (shape, answer)));
            rest.retain(|shape| !members[class].contains(shape));
        }
        given.extend(rest.iter().map(|&shape| (shape, classes.len())));
        let none = (!rest.is_empty()).then_some(None);
        facets.push(Facet { answers: classes.into_iter().map(Some).chain(none).collect(), given });
    }
}

/// How many of the largest classes are tried as the start of a facet.
const SEEDS: usize = 32;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_does_not_capture_a_class_that_happens_never_to_have_it() {
        let [arms, swivel, side, folding] = [&[0, 1, 3, 4][..], &[0, 1, 2], &[3, 4, 5], &[6]];
        let members = [arms, swivel, side, folding].map(|shapes| shapes.iter().copied().collect());
        let found = facets(&members);
        assert_eq!(found.len(), 2);
        assert_eq!(found[0].answers, [Some(1), Some(2), Some(3)]);
        assert_eq!(found[1].answers, [Some(0), None]);
        assert_eq!(found[1].given, [(0, 0), (1, 0), (3, 0), (4, 0), (2, 1), (5, 1), (6, 1)]);
    }
}
