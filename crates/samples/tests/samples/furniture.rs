use std::collections::HashSet;

use shapeprint_mesh::{Components, Defects};
use shapeprint_samples::{FurnitureKind, FurnitureOptions, FurnitureStyle, Placement, furniture};

use crate::assert_refused;

#[test]
fn every_solid_is_closed_and_wound_outward_and_every_triangle_has_a_part() {
    for piece in furniture(&FurnitureOptions::default()).unwrap() {
        let (mesh, name) = (&piece.mesh, &piece.name);
        // Members that meet at a joint may have a point in common.
        let mut defects = Defects::new(mesh);
        defects.duplicate_positions = 0;
        assert_eq!(defects, Defects::default(), "{name}");
        let solids = Components::new(mesh);
        let mut volumes = vec![0.0; solids.count];
        for triangle in mesh.triangles() {
            let solid = solids.of_vertex[triangle[0] as usize].unwrap() as usize;
            volumes[solid] += mesh.area_vector(triangle).dot(&mesh.corners(triangle)[0].coords);
        }
        assert!(volumes.iter().all(|&volume| volume > 0.0), "{name}");
        assert_eq!(piece.parts.len(), mesh.triangles().len());
        let parts: HashSet<_> = piece.parts.iter().collect();
        let lacks_arms = piece.kind == FurnitureKind::Chair && !piece.extras.contains(&"arms");
        assert_eq!(parts.len(), piece.kind.parts().len() - usize::from(lacks_arms), "{name}");
    }
}

#[test]
fn every_style_meets_every_subclass() {
    let chair = FurnitureKind::Chair;
    let options = FurnitureOptions { kinds: vec![chair], count: 300, ..Default::default() };
    let chairs = furniture(&options).unwrap();
    let pairs: HashSet<_> = chairs.iter().map(|chair| (chair.style, chair.subclass)).collect();
    assert_eq!(pairs.len(), FurnitureStyle::ALL.len() * chair.subclasses().len());
}

#[test]
fn a_piece_depends_on_its_seed_and_number_alone() {
    let all = FurnitureOptions { count: 3, ..Default::default() };
    let table = FurnitureOptions { kinds: vec![FurnitureKind::Table], count: 1, ..all.clone() };
    let first = |options: &FurnitureOptions| furniture(options).unwrap().remove(0);
    assert!(furniture(&all).unwrap().contains(&first(&table)));
    assert_ne!(first(&FurnitureOptions { seed: 1, ..table.clone() }).mesh, first(&table).mesh);
    let moved = first(&FurnitureOptions { placement: Placement::Arbitrary, ..table.clone() });
    assert_eq!(moved.parts, first(&table).parts);
    assert_ne!(moved.mesh, first(&table).mesh);
    assert_refused(furniture(&FurnitureOptions { count: 0, ..table }), "count is 0");
}
