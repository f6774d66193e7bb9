//! A map between two levels together with a map back.

use super::level::Level;
use crate::flood::flood;

/// A partner for each vertex of two levels.
#[derive(Debug, Clone)]
pub struct Pairing {
    /// For each vertex of the first level, one of the second.
    pub forth: Vec<u32>,
    /// For each vertex of the second level, one of the first.
    pub back: Vec<u32>,
}

impl Pairing {
    /// Extends pairs of vertices: `forth` to all of the first level, `back` to all of the second.
    ///
    /// In both lists the vertex of the first level comes first.
    pub fn spread([first, second]: [&Level; 2], forth: &[[u32; 2]], back: &[[u32; 2]]) -> Self {
        let forth = extend(first, forth.iter().copied());
        Self { forth, back: extend(second, back.iter().map(|&[from, to]| [to, from])) }
    }

    pub fn reversed(self) -> Self {
        Self { forth: self.back, back: self.forth }
    }

    /// The same pairing of finer levels, given the vertex that each of theirs was merged into.
    pub fn refined(&self, [first, second]: [&[u32]; 2]) -> Self {
        let refine = |map: &[u32], ours: &[u32], theirs: &[u32], count: usize| {
            let mut children = vec![0; count];
            (0..).zip(theirs).for_each(|(child, &parent)| children[parent as usize] = child);
            ours.iter().map(|&parent| children[map[parent as usize] as usize]).collect()
        };
        Self {
            forth: refine(&self.forth, first, second, self.back.len()),
            back: refine(&self.back, second, first, self.forth.len()),
        }
    }

    /// Every pair of both maps, with the area of the vertex that chose it.
    pub fn weighted<'a>(
        &'a self,
        [first, second]: [&'a [f32]; 2],
    ) -> impl Iterator<Item = (usize, usize, f32)> + 'a {
        let forth = self.forth.iter().enumerate().map(|(a, &b)| (a, b as usize, first[a]));
        forth.chain(self.back.iter().enumerate().map(|(b, &a)| (a as usize, b, second[b])))
    }
}

/// A piece with no known vertex goes to vertex 0.
fn extend(level: &Level, known: impl Iterator<Item = [u32; 2]>) -> Vec<u32> {
    let neighbours = |vertex| level.spokes.of(vertex).iter().map(|spoke| spoke.to);
    flood(level.len(), neighbours, known).into_iter().map(|partner| partner.unwrap_or(0)).collect()
}
