//! The default method on a folder that mixes creatures in many poses with rigid shapes.

use ndarray::Array2;
use shapeprint_eval::{GroundTruth, evaluate};
use shapeprint_mesh::{Mesh, Point, Vector, primitives};
use shapeprint_retrieval::{
    Method,
    methods::{Auto, NonRigid, Rigid},
};
use shapeprint_samples::{
    CollectionOptions, Placement, Transformation, collection, machine_parts, transform,
};

use crate::fitted::Fitted;

fn distances<M: Method>(shapes: &[Mesh]) -> Array2<f32> {
    Fitted::<M>::on(shapes).matrix()
}

/// Four separate balls, in a row, a square, a tetrahedron or an L. Only their places differ.
fn balls(layout: usize, gap: f64) -> Mesh {
    let places = [
        [[0, 0, 0], [1, 0, 0], [2, 0, 0], [3, 0, 0]],
        [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]],
        [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]],
        [[0, 0, 0], [1, 0, 0], [2, 0, 0], [0, 1, 0]],
    ];
    let ball = primitives::sphere(2);
    let (mut positions, mut triangles) = (Vec::new(), Vec::new());
    for place in places[layout] {
        let first = positions.len() as u32;
        let shift = Vector::from(place.map(f64::from)) * gap;
        positions.extend(ball.positions().iter().map(|point| point + shift));
        triangles.extend(ball.triangles().iter().map(|triangle| triangle.map(|v| v + first)));
    }
    Mesh::new(positions, triangles).unwrap()
}

#[test]
fn a_mixed_folder_is_ranked_well_where_each_part_alone_fails() {
    let options =
        CollectionOptions { poses: 4, placement: Placement::Arbitrary, ..Default::default() };
    let (mut classes, mut shapes): (Vec<_>, Vec<_>) =
        collection(&options).unwrap().into_iter().map(|s| (Some(s.class), s.mesh)).unzip();
    for (layout, class) in ["row", "square", "tetrahedron", "ell"].into_iter().enumerate() {
        shapes.extend([2.2, 2.3, 2.4, 2.5].map(|gap| balls(layout, gap)));
        classes.extend([Some(class); 4]);
    }
    let truth = GroundTruth::new(classes);
    let matrices =
        [distances::<Auto>, distances::<Rigid>, distances::<NonRigid>].map(|d| d(&shapes));
    assert_eq!(matrices[0], matrices[0].t());
    let [auto, rigid, nonrigid] =
        matrices.map(|matrix| evaluate(matrix.view(), &truth).unwrap().micro.scores.first_tier);
    assert!(auto > 0.97 && auto > rigid.max(nonrigid) + 0.05, "{auto}, {rigid}, {nonrigid}");
}

#[test]
fn a_shape_without_a_surface_is_compared_by_its_views() {
    let corners = vec![Point::origin(), Point::new(1.0, 0.0, 0.0), Point::new(0.0, 2.0, 0.0)];
    let wire = Mesh::new(corners, vec![[0, 1, 1], [1, 2, 2]]).unwrap();
    assert!(NonRigid::default().features(&wire).is_err());
    for shapes in [vec![wire.clone()], vec![wire, primitives::sphere(2), primitives::torus(8)]] {
        assert_eq!(distances::<Auto>(&shapes).row(0), distances::<Rigid>(&shapes).row(0));
    }
}

#[test]
fn a_coarse_and_a_fine_tessellation_of_a_machine_part_are_nearest_to_each_other() {
    let parts = machine_parts(42, 1).unwrap();
    let meshes = parts.iter().flat_map(|part| [12, 72].map(|sides| part.mesh(sides).unwrap()));
    let posed = |(mesh, seed)| transform(&mesh, &[Transformation::Rigid], seed).unwrap().mesh;
    let matrix = distances::<Auto>(&Vec::from_iter(meshes.zip(0..).map(posed)));
    for (shape, row) in matrix.rows().into_iter().enumerate() {
        let nearer = row.iter().filter(|&&distance| distance <= row[shape ^ 1]).count();
        assert_eq!(nearer, 2, "{:?}", parts[shape / 2]);
    }
}
