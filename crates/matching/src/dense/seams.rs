//! Cuts a surface open along sharp valleys, where parts that touch may have grown together.
//!
//! A false contact shortens paths, changes eigenfunctions and keeps limbs from being pulled apart.
//! A cut that was not needed, as along a fold of skin, only makes some paths a little longer.

use shapeprint_mesh::{DisjointSets, Triangle};

use super::level::Level;

/// A triangle is in a valley if the normal turns inwards by this much along one of its edges.
const VALLEY: f32 = 0.35;
/// A valley with a smaller share of the area is a wrinkle, not a seam.
const LEAST_SEAM: f32 = 0.003;
/// Folds of skin make up a smaller share in all, and are better left closed.
const LEAST_CUT: f32 = 0.025;

/// The triangles that are left without the seams, if there are any. No piece comes loose.
pub fn without_seams(level: &Level) -> Option<Vec<Triangle>> {
    let turn = |from: u32, to: u32| {
        let [from, to] = [from as usize, to as usize];
        let way = (level.points[to] - level.points[from]).try_normalize(1e-15).unwrap_or_default();
        (level.normals[from] - level.normals[to]).dot(&way)
    };
    let sharpness = |&[a, b, c]: &Triangle| turn(a, b).max(turn(b, c)).max(turn(c, a));
    let area = |triangle: &Triangle| level.mesh.area_vector(triangle).norm() as f32;
    let (mut cut, mut kept): (Vec<Triangle>, Vec<Triangle>) =
        level.mesh.triangles().iter().partition(|triangle| sharpness(triangle) > VALLEY);

    let valleys = pieces(level.len(), &cut).into_roots();
    let valley = |triangle: &Triangle| valleys[triangle[0] as usize] as usize;
    let mut areas = vec![0.0; level.len()];
    cut.iter().for_each(|triangle| areas[valley(triangle)] += area(triangle));
    kept.extend(cut.extract_if(.., |triangle| areas[valley(triangle)] < LEAST_SEAM));

    // What is cut off all round stays on where its valley is the gentlest.
    cut.sort_by(|a, b| sharpness(a).total_cmp(&sharpness(b)));
    let mut pieces = pieces(level.len(), &kept);
    kept.extend(cut.extract_if(.., |triangle| connect(&mut pieces, triangle)));
    (cut.iter().map(area).sum::<f32>() >= LEAST_CUT).then_some(kept)
}

fn pieces(vertices: usize, triangles: &[Triangle]) -> DisjointSets {
    let mut pieces = DisjointSets::new(vertices);
    for triangle in triangles {
        connect(&mut pieces, triangle);
    }
    pieces
}

/// Joins the corners of a triangle, and says whether any were apart.
fn connect(pieces: &mut DisjointSets, triangle: &Triangle) -> bool {
    let [a, b, c] = triangle.map(|corner| pieces.root(corner));
    pieces.join(a, b);
    pieces.join(a, c);
    a != b || a != c
}

#[cfg(test)]
mod tests {
    use shapeprint_mesh::{Point, primitives};

    use crate::Matchable;

    /// 0 in six grooves from pole to pole.
    fn bulge(point: &Point) -> f64 {
        let direction = point.coords.normalize();
        (3.0 * direction.y.atan2(direction.x)).sin().abs() * direction.xy().norm()
    }

    #[test]
    fn a_pumpkin_is_cut_along_its_grooves_and_stays_in_one_piece() {
        let ball = primitives::sphere(4);
        let pumpkin = ball.map_positions(|point| point * (1.0 + 0.4 * bulge(point))).unwrap();
        let closed = Matchable::new(&pumpkin).unwrap();
        let opened = closed.opened().unwrap().unwrap();
        let (whole, kept) = (&closed.fine.mesh, opened.fine.mesh.triangles());
        assert_eq!(opened.fine.points, closed.fine.points);
        for triangle in whole.triangles().iter().filter(|triangle| !kept.contains(triangle)) {
            assert!(whole.corners(triangle).iter().any(|corner| bulge(corner) < 0.3));
        }
        // Paths must now go round the cuts.
        let [before, after] = [&closed, &opened].map(|shape| shape.atlas.distances.mean().unwrap());
        assert!(after.is_finite() && after > 1.1 * before, "{before} became {after}");
    }

    #[test]
    fn smooth_and_convex_shapes_have_no_seams() {
        let flattened = |point: &Point| Point::new(point.x, point.y, 0.1 * point.z);
        for shape in
            [primitives::sphere(3), primitives::sphere(3).map_positions(flattened).unwrap()]
        {
            assert!(Matchable::new(&shape).unwrap().opened().unwrap().is_none());
        }
    }
}
