//! Parts about an axis.

use std::{array::from_fn, f64::consts::TAU};

use super::{
    Family, pick,
    solid::{Flat, Solid},
};

pub(super) const BOLT: Family = Family {
    name: "bolt",
    freedom: 4,
    dimensions: |choices| {
        let diameter = pick(choices[0], [3.0, 30.0], 1.0);
        let length = pick(choices[1], [1.5 * diameter, 8.0 * diameter], 1.0);
        let head = pick(choices[2], [0.6 * diameter, 1.3 * diameter], 0.5);
        vec![diameter, length, head, choices[3].round()]
    },
    build: bolt,
    is_chiral: |_| false,
};

pub(super) const FLANGE: Family = Family {
    name: "flange",
    freedom: 6,
    dimensions: |choices| {
        let diameter = pick(choices[0], [50.0, 250.0], 5.0);
        let shares = [[0.05, 0.15], [0.05, 0.3], [0.15, 0.4], [0.05, 0.11]];
        let lengths = shares.iter().zip(&choices[1..]);
        let lengths =
            lengths.map(|(range, &choice)| pick(choice, range.map(|x| x * diameter), 0.5));
        [diameter, pick(choices[5], [3.0, 10.0], 1.0)].into_iter().chain(lengths).collect()
    },
    build: flange,
    is_chiral: |_| false,
};

pub(super) const GEAR: Family = Family {
    name: "gear",
    freedom: 5,
    dimensions: |choices| {
        let (module, teeth) =
            (pick(choices[0], [1.0, 5.0], 0.5), pick(choices[1], [12.0, 36.0], 1.0));
        let diameter = module * teeth;
        let width = pick(choices[2], [0.1 * diameter, 0.5 * diameter], 0.5);
        let bore = pick(choices[3], [0.2 * diameter, 0.45 * diameter], 0.5);
        vec![module, teeth, width, bore, if choices[4] > 0.6 { 0.35 } else { 0.0 }]
    },
    build: gear,
    is_chiral: |dimensions| dimensions[4] > 0.0,
};

pub(super) const SHAFT: Family = Family {
    name: "shaft",
    freedom: 6,
    dimensions: |choices| {
        let diameter = pick(choices[0], [10.0, 60.0], 1.0);
        // The two ends never have one length, so no shaft is another turned round.
        let shares = [[0.45, 0.9], [0.45, 0.9], [0.5, 1.4], [1.0, 4.0], [1.6, 3.0]];
        let lengths = shares.iter().zip(&choices[1..]);
        let lengths =
            lengths.map(|(range, &choice)| pick(choice, range.map(|x| x * diameter), 1.0));
        std::iter::once(diameter).chain(lengths).collect()
    },
    build: shaft,
    is_chiral: |_| false,
};

pub(super) const SPACER: Family = Family {
    name: "spacer",
    freedom: 3,
    dimensions: |choices| {
        let diameter = pick(choices[0], [8.0, 60.0], 1.0);
        let bore = pick(choices[1], [0.3 * diameter, 0.8 * diameter], 0.5);
        vec![diameter, bore, pick(choices[2], [0.05 * diameter, 1.5 * diameter], 0.5)]
    },
    build: |dimensions, solid| {
        let walls =
            [0, 1].map(|i| solid.turned(&[[dimensions[i], 0.0], [dimensions[i], dimensions[2]]]));
        solid.ends(&walls);
    },
    is_chiral: |_| false,
};

fn polar(radius: f64, turns: f64) -> Flat {
    [radius * (TAU * turns).cos(), radius * (TAU * turns).sin()]
}

fn bolt(dimensions: &[f64], solid: &mut Solid) {
    let [diameter, length, head, socket] = from_fn(|i| dimensions[i]);
    let hexagon = |radius| Vec::from_iter((0..6).map(|i| polar(radius, f64::from(i) / 6.0)));
    let [tip, neck] =
        solid.turned(&[[0.8 * diameter, 0.0], [diameter, 0.1 * diameter], [diameter, length]]);
    solid.face([&tip]);
    let outline = if socket > 0.0 {
        solid.circle([0.0; 2], 1.6 * diameter)
    } else {
        hexagon(0.92 * diameter)
    };
    let [under, top] = solid.prism(outline, [length, length + head]);
    solid.face([&under, &neck]);
    if socket > 0.0 {
        let [floor, mouth] =
            solid.prism(hexagon(0.48 * diameter), [length + 0.4 * head, length + head]);
        solid.face([&floor]);
        solid.face([&top, &mouth]);
    } else {
        solid.face([&top]);
    }
}

fn flange(dimensions: &[f64], solid: &mut Solid) {
    let [diameter, holes, thickness, hub, bore, hole] = from_fn(|i| dimensions[i]);
    let (boss, height) = (bore + 0.15 * diameter, thickness + hub);
    let mut walls = vec![solid.turned(&[[diameter, 0.0], [diameter, thickness]])];
    for number in 0..holes as u32 {
        let outline = solid.circle(polar(0.39 * diameter, f64::from(number) / holes), hole);
        walls.push(solid.prism(outline, [0.0, thickness]));
    }
    let [root, crown] = solid.turned(&[[boss, thickness], [boss, height]]);
    let [inlet, outlet] = solid.turned(&[[bore, 0.0], [bore, height]]);
    solid.face([&crown, &outlet]);
    walls.push([inlet, root]);
    solid.ends(&walls);
}

fn gear(dimensions: &[f64], solid: &mut Solid) {
    let [module, teeth, width, bore, helix] = from_fn(|i| dimensions[i]);
    let (pitch_radius, steps) = (module * teeth / 2.0, solid.segments.div_ceil(24));
    // A flank is a parabola from the root to the tip, and a tooth is half a pitch wide midway.
    let flank = |step: u32| {
        let rise = f64::from(step) / f64::from(steps);
        (pitch_radius + module * (2.25 * rise - 1.25), 0.34 - 0.14 * rise - 0.07 * rise * rise)
    };
    let leading = (0..=steps).map(flank).map(|(radius, half)| (radius, -half));
    let tooth: Vec<_> = leading.chain((0..=steps).rev().map(flank)).collect();
    let twist = helix * width / pitch_radius / TAU;
    let layers = (2.0 * twist * f64::from(solid.segments)).ceil().max(1.0);
    let rim = solid.loft((0..=layers as u32).map(|layer| {
        let along = f64::from(layer) / layers;
        let corners = (0..teeth as u32).flat_map(|number| {
            let turns = move |offset: f64| (f64::from(number) + offset) / teeth + twist * along;
            tooth.iter().map(move |&(radius, offset)| polar(radius, turns(offset)))
        });
        (corners.collect(), width * along)
    }));
    let mut keyed = solid.arc([0.0; 2], bore / 2.0, [0.05, 0.95]);
    let half = keyed[0][1];
    keyed.extend([[0.64 * bore, -half], [0.64 * bore, half]]);
    let walls = [rim, solid.prism(keyed, [0.0, width])];
    solid.ends(&walls);
}

fn shaft(dimensions: &[f64], solid: &mut Solid) {
    let [middle, first, last, short, body, long] = from_fn(|i| dimensions[i]);
    let (shoulder, end, chamfer) = (short + body, short + body + long, 0.05 * middle);
    let wall = solid.turned(&[
        [first - 2.0 * chamfer, 0.0],
        [first, chamfer],
        [first, short],
        [middle, short],
        [middle, shoulder],
        [last, shoulder],
        [last, end - chamfer],
        [last - 2.0 * chamfer, end],
    ]);
    solid.ends(&[wall]);
}
