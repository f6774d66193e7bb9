//! Chairs and stools.

use rand::Rng;
use shapeprint_mesh::{Point, Vector};

use super::workshop::{Workshop, circle, level, rectangle};

const BASE: u8 = 0;
const SEAT: u8 = 1;
const BACK: u8 = 2;
const ARMS: u8 = 3;

/// Returns the extra labels that apply.
pub(super) fn chair(shop: &mut Workshop, subclass: &str) -> Vec<&'static str> {
    let (has_arms, is_high) = (shop.rng.random_bool(0.4), shop.rng.random_bool(0.35));
    let (height, half, lean) = if subclass == "lounge" {
        let half = [shop.between(0.26, 0.35), shop.between(0.27, 0.36)];
        (shop.between(0.24, 0.33), half, shop.between(0.3, 0.55))
    } else {
        let half = [shop.between(0.19, 0.27), shop.between(0.19, 0.25)];
        (shop.between(0.4, 0.5), half, shop.between(0.0, 0.25))
    };
    let inset = shop.between(0.8, 0.88);
    let roots = rectangle(half.map(|half| half * inset), height);
    shop.solids.part = BASE;
    chair_base(shop, subclass, roots);

    shop.solids.part = SEAT;
    let padding = shop.between(0.9, 1.4);
    shop.slab(Point::new(0.0, height, 0.0), level(half), padding);

    shop.solids.part = BACK;
    let length = if is_high { shop.between(0.62, 0.8) } else { shop.between(0.33, 0.5) };
    let rise = Vector::new(0.0, lean.cos(), -lean.sin()) * length;
    shop.screen([roots[2], roots[3]], rise, 0.9);

    if has_arms {
        shop.solids.part = ARMS;
        let lift = shop.between(0.17, 0.25);
        for [front, rear] in [[roots[0], roots[3]], [roots[1], roots[2]]] {
            let (hand, elbow) = (front + Vector::y() * lift, rear + rise * (lift / rise.y));
            shop.post(front, hand, 0.75);
            let half = [Vector::x() * 0.028, (elbow - hand) * 0.55];
            shop.slab(hand.lerp(&elbow, 0.45), half, 0.6);
        }
    }
    let extras = [(has_arms, "arms"), (is_high, "high-back")];
    extras.into_iter().filter_map(|(applies, label)| applies.then_some(label)).collect()
}

fn chair_base(shop: &mut Workshop, subclass: &str, roots: [Point; 4]) {
    let floor = |root: Point, z: f64| Point::new(root.x, 0.02, z);
    let sides = [[roots[0], roots[3]], [roots[1], roots[2]]];
    match subclass {
        "swivel" => {
            let (reach, feet) = (shop.between(0.24, 0.34), shop.rng.random_range(4..=5));
            shop.pedestal(roots[0].y, reach, feet, 1.0);
        }
        "rocking" => {
            let feet = shop.legs(&roots, 1.0);
            let (reach, curve) = (shop.between(1.7, 2.3), shop.between(0.012, 0.024));
            for foot in &feet[..2] {
                let along = (-3..=3).map(|step| f64::from(step) / 3.0 * reach - 0.2);
                let runner = along.map(|z| Point::new(foot.x, curve * (z * z - 1.0), foot.z * z));
                shop.rod(&runner.collect::<Vec<_>>(), 0.9);
            }
        }
        "cantilever" => {
            let (heel, bend) = (roots[2].z * shop.between(1.0, 1.4), shop.between(0.04, 0.09));
            for [front, _] in sides {
                let (knee, end) = (floor(front, front.z) + Vector::y() * bend, floor(front, heel));
                shop.post(front, knee, 1.0);
                let corner = floor(front, front.z - 0.3 * bend) + Vector::y() * (0.3 * bend);
                shop.rod(&[knee, corner, floor(front, front.z - bend), end], 0.9);
            }
            shop.rod(&[floor(roots[2], heel), floor(roots[3], heel)], 0.9);
        }
        "folding" => {
            let spread = shop.between(1.0, 1.45);
            for root in roots {
                shop.post(root, floor(root, -root.z * spread), 0.85);
            }
            let pivots = [roots[0], roots[1]]
                .map(|root| root.lerp(&floor(root, -root.z * spread), 1.0 / (1.0 + spread)));
            shop.rod(&pivots, 0.5);
        }
        _ => drop(shop.legs(&roots, 1.0)),
    }
}

pub(super) fn stool(shop: &mut Workshop, subclass: &str) {
    let (height, half) = match subclass {
        "bar" => (shop.between(0.62, 0.8), [shop.between(0.15, 0.2); 2]),
        "tripod" => (shop.between(0.36, 0.52), [shop.between(0.15, 0.21); 2]),
        _ => (shop.between(0.2, 0.36), [shop.between(0.2, 0.32), shop.between(0.14, 0.2)]),
    };
    shop.solids.part = SEAT;
    let roots = if subclass == "tripod" {
        shop.disc(half[0], height);
        circle(3, 0.72 * half[0], height)
    } else {
        let padding = shop.between(0.9, 1.4);
        shop.slab(Point::new(0.0, height, 0.0), level(half), padding);
        rectangle(half.map(|half| 0.78 * half), height).to_vec()
    };
    shop.solids.part = BASE;
    let feet = shop.legs(&roots, 1.0);
    if subclass == "bar" {
        let at = shop.between(0.3, 0.45);
        shop.rails(&roots, &feet, at, 0.55);
    }
}
