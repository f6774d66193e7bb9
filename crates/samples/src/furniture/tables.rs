//! Tables.

use rand::Rng;
use shapeprint_mesh::{Point, Vector};

use super::workshop::{Workshop, level, rectangle};

const BASE: u8 = 0;
const TOP: u8 = 1;

pub(super) fn table(shop: &mut Workshop, subclass: &str) {
    let height =
        if subclass == "coffee" { shop.between(0.36, 0.5) } else { shop.between(0.68, 0.8) };
    let half = match subclass {
        "pedestal" => [shop.between(0.3, 0.52); 2],
        "coffee" => [shop.between(0.35, 0.6), shop.between(0.24, 0.34)],
        _ => [shop.between(0.45, 0.85), shop.between(0.32, 0.45)],
    };
    shop.solids.part = TOP;
    if subclass == "pedestal" && shop.rng.random_bool(0.6) {
        shop.disc(half[0], height);
    } else {
        shop.slab(Point::new(0.0, height, 0.0), level(half), 1.1);
    }

    shop.solids.part = BASE;
    let (inset, weight) = (shop.between(0.7, 0.85), shop.between(1.15, 1.5));
    let frame = half.map(|half| half * inset);
    let roots = rectangle(frame, height);
    match subclass {
        "pedestal" => {
            let feet = shop.rng.random_range(3..=4);
            shop.pedestal(height, frame[0], feet, 1.2 * weight);
        }
        "trestle" => {
            let soles = rectangle([frame[0], 0.7 * frame[1]], 0.04);
            for ends in [[soles[0], soles[3]], [soles[1], soles[2]]] {
                let rise = Vector::y() * (height - 0.04);
                ends.iter().for_each(|&end| shop.post(end + rise, end, weight));
                shop.infill(ends, rise * 0.94);
                shop.rod(&[ends[0].lerp(&ends[1], -0.25), ends[0].lerp(&ends[1], 1.25)], weight);
            }
            shop.rod(&[1.0, -1.0].map(|side| Point::new(side * frame[0], 0.04, 0.0)), weight);
        }
        "coffee" => {
            shop.legs(&roots, weight);
            let shelf = Point::new(0.0, height * shop.between(0.3, 0.5), 0.0);
            shop.slab(shelf, level(frame.map(|half| 1.06 * half)), 0.6);
        }
        _ => {
            let feet = shop.legs(&roots, weight);
            shop.rails(&roots, &feet, 0.06, 0.8 * weight);
        }
    }
}
