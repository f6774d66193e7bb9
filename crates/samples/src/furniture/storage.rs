//! Beds and cabinets: boxes on short legs.

use rand::Rng;
use shapeprint_mesh::{Point, Vector};

use super::workshop::{Workshop, level, rectangle};

const BASE: u8 = 0;
/// A bed's mattress, or a cabinet's body.
const BULK: u8 = 1;
/// A bed's boards, or a cabinet's top.
const UPPER: u8 = 2;

pub(super) fn bed(shop: &mut Workshop, subclass: &str) {
    let width = if subclass == "daybed" { shop.between(0.4, 0.55) } else { shop.between(0.5, 0.9) };
    let (half, height) = ([width, shop.between(0.92, 1.05)], shop.between(0.2, 0.36));
    let (roots, weight) = (rectangle(half, height), shop.between(1.4, 1.9));
    shop.solids.part = BASE;
    let feet = shop.legs(&roots, weight);
    shop.rails(&roots, &feet, 0.05, weight);

    shop.solids.part = BULK;
    let depth = shop.between(0.1, 0.2);
    let centre = Point::new(0.0, height + depth / 2.0, 0.0);
    let (corners, edge) = (shop.manner.corners(), [[-1.0, 0.0], [0.5, 0.0], [1.0, 0.25]]);
    shop.solids.plate(centre, level(half.map(|half| 0.96 * half)), depth, &corners, &edge);

    shop.solids.part = UPPER;
    let head = Vector::y() * shop.between(0.5, 0.85);
    let foot = if subclass == "daybed" { head } else { head * shop.between(0.45, 0.75) };
    let [front, rear] = [[roots[1], roots[0]], [roots[2], roots[3]]];
    if subclass == "four-poster" {
        let tops = rectangle(half, shop.between(1.7, 2.1));
        roots.iter().zip(tops).for_each(|(&root, top)| shop.upright(root, top, weight));
        shop.rails(&tops, &roots, 0.03, 0.6 * weight);
        shop.infill(rear, head);
    } else {
        shop.screen(rear, head, weight);
        shop.screen(front, foot, weight);
    }
    if subclass == "daybed" {
        shop.infill([roots[1], roots[2]], head);
    }
}

pub(super) fn cabinet(shop: &mut Workshop, subclass: &str) {
    let (width, tall, rows) = match subclass {
        "bookcase" => {
            (shop.between(0.3, 0.5), shop.between(1.0, 1.6), shop.rng.random_range(3..=5))
        }
        "chest" => (shop.between(0.3, 0.5), shop.between(0.6, 0.95), shop.rng.random_range(3..=4)),
        _ => (shop.between(0.55, 0.85), shop.between(0.45, 0.65), 1),
    };
    let (half, floor) = ([width, shop.between(0.17, 0.26)], shop.between(0.14, 0.32));
    let (roots, weight) = (rectangle(half, floor), shop.between(1.1, 1.4));
    shop.solids.part = BASE;
    shop.legs(&roots, weight);

    shop.solids.part = BULK;
    let (rise, step) = (Vector::y() * tall, tall / f64::from(rows));
    roots.iter().for_each(|&root| shop.post(root + rise, root, weight));
    if subclass == "bookcase" {
        for row in 0..rows {
            shop.slab(Point::new(0.0, floor + step * f64::from(row), 0.0), level(half), 0.6);
        }
        shop.infill([roots[2], roots[3]], rise);
    } else {
        shop.solids.board(Point::new(0.0, floor + tall / 2.0, 0.0), level(half), tall);
        let columns = if rows == 1 { shop.rng.random_range(2..=3) } else { 1 };
        let reach = width / f64::from(columns);
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |c| (row, c))) {
            let x = reach * f64::from(2 * column + 1) - width;
            let centre = Point::new(x, floor + step * (f64::from(row) + 0.5), half[1] + 0.003);
            shop.slab(centre, [Vector::x() * (0.85 * reach), Vector::y() * (0.42 * step)], 0.6);
            shop.knob(centre, Vector::z(), 0.02);
        }
    }

    shop.solids.part = UPPER;
    let overhang = shop.between(0.03, 0.06);
    shop.slab(Point::new(0.0, floor + tall, 0.0), level(half.map(|half| half + overhang)), 1.0);
}
