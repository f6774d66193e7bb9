//! Parts made of sheet.

use std::array::from_fn;

use super::{
    Family, pick,
    solid::{Ring, Solid},
};

pub(super) const BRACKET: Family = Family {
    name: "bracket",
    freedom: 6,
    dimensions: |choices| {
        let length = pick(choices[0], [40.0, 160.0], 2.0);
        let share = |i: usize, range: [f64; 2]| pick(choices[i], range.map(|x| x * length), 0.5);
        let (height, width) = (share(1, [0.45, 0.9]), share(2, [0.35, 0.9]));
        let (thickness, hole) = (share(3, [0.025, 0.07]), share(4, [0.06, 0.14]));
        vec![length, height, width, thickness, hole, share(5, [0.4, 0.85])]
    },
    build: bracket,
    is_chiral: |_| true,
};

pub(super) const PLATE: Family = Family {
    name: "plate",
    freedom: 7,
    dimensions: |choices| {
        let length = pick(choices[0], [40.0, 240.0], 2.0);
        let share = |i: usize, range: [f64; 2]| pick(choices[i], range.map(|x| x * length), 0.5);
        let (width, thickness) = (share(1, [0.4, 0.9]), share(2, [0.02, 0.12]));
        let (corner, hole) = (share(3, [0.03, 0.15]), share(4, [0.05, 0.12]));
        vec![length, width, thickness, corner, hole, share(5, [0.3, 0.5]), share(6, [0.1, 0.28])]
    },
    build: plate,
    is_chiral: |_| false,
};

fn bracket(dimensions: &[f64], solid: &mut Solid) {
    let [length, height, width, thickness, hole, reach] = from_fn(|i| dimensions[i]);
    let bend = [2.0 * thickness; 2];
    let mut profile = solid.arc(bend, 2.0 * thickness, [0.5, 0.75]);
    let half = profile.len() + 2;
    profile.extend([[length, 0.0], [length, thickness]]);
    profile.extend(solid.arc(bend, thickness, [0.75, 0.5]));
    profile.extend([[thickness, height], [0.0, height]]);
    let [near, far] = [0.0, width].map(|z| solid.ring(&profile, |[x, y]| [x, y, z]));

    let [in_base, in_wall] = [[reach, 0.28 * width], [0.7 * height, 0.64 * width]];
    let [in_base, in_wall] = [in_base, in_wall].map(|centre| solid.circle(centre, hole));
    let base = [0.0, thickness].map(|y| solid.ring(&in_base, |[x, z]| [x, y, z]));
    let wall = [thickness, 0.0].map(|x| solid.ring(&in_wall, |[y, z]| [x, y, z]));
    solid.wall(&base[0], &base[1]);
    solid.wall(&wall[0], &wall[1]);
    let pierced = [half - 3, half - 1, 2 * half - 3, 2 * half - 1];
    let holes: Vec<(usize, &Ring)> = pierced.into_iter().zip(base.iter().chain(&wall)).collect();
    for (i, j) in (0..near.len()).map(|i| (i, (i + 1) % near.len())) {
        let hole = holes.iter().find(|(side, _)| *side == i).map(|(_, ring)| *ring);
        solid.face(std::iter::once(&vec![near[i], near[j], far[j], far[i]]).chain(hole));
    }
    solid.ends(&[[near, far]]);
}

fn plate(dimensions: &[f64], solid: &mut Solid) {
    let [length, width, thickness, corner, hole, x, y] = from_fn(|i| dimensions[i]);
    let [right, top] = [length - corner, width - corner];
    let centres = [[right, top], [corner, top], [corner, corner], [right, corner]];
    let arcs = centres.into_iter().zip([0.0, 0.25, 0.5, 0.75]);
    let outline = arcs.flat_map(|(centre, from)| solid.arc(centre, corner, [from, from + 0.25]));
    let holes = [[0.13 * length, 0.5 * width], [0.82 * length, 0.62 * width], [x, y]];
    let outlines = std::iter::once(outline.collect()).chain(holes.map(|at| solid.circle(at, hole)));
    let outlines: Vec<_> = outlines.collect();
    let walls = Vec::from_iter(outlines.into_iter().map(|o| solid.prism(o, [0.0, thickness])));
    solid.ends(&walls);
}
