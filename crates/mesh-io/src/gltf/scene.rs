//! Where the nodes are, and which of them show a mesh.

use nalgebra::{Matrix4, Quaternion, Rotation3, UnitQuaternion};

use super::schema::{Document, Node, item};
use crate::{
    Place,
    error::{Fault, Parsed},
};

pub(super) type Transform = Matrix4<f64>;

/// A mesh as it is shown once.
pub(super) struct Instance<'a> {
    pub mesh: usize,
    /// Absent in a file that has meshes but no scene to show them in.
    pub node: Option<&'a Node>,
    pub transform: Transform,
}

pub(super) struct Scene<'a> {
    /// Depth first, in the order of the file.
    pub instances: Vec<Instance<'a>>,
    /// For each node, from its own frame to the scene's.
    pub transforms: Vec<Transform>,
}

impl<'a> Scene<'a> {
    pub fn of(document: &'a Document) -> Parsed<Self> {
        let nodes = &document.nodes;
        let mut is_root = vec![true; nodes.len()];
        for &child in nodes.iter().flat_map(|node| &node.children) {
            item(nodes, child, "node")?;
            is_root[child] = false;
        }
        let roots: Vec<_> = (0..nodes.len()).filter(|&node| is_root[node]).collect();

        // Joints may lie outside the scene that is shown.
        let mut transforms = vec![Transform::identity(); nodes.len()];
        walk(nodes, &roots, |place, _, transform| transforms[place] = transform)?;
        let shown = match &document.scenes[..] {
            [] => &roots,
            scenes => &item(scenes, document.scene, "scene")?.nodes,
        };
        let mut instances = Vec::new();
        walk(nodes, shown, |_, node, transform| {
            instances.extend(node.mesh.map(|mesh| Instance { mesh, node: Some(node), transform }));
        })?;
        if nodes.is_empty() {
            let unplaced = |mesh| Instance { mesh, node: None, transform: Transform::identity() };
            instances = (0..document.meshes.len()).map(unplaced).collect();
        }
        Ok(Self { instances, transforms })
    }
}

fn walk<'a>(
    nodes: &'a [Node],
    roots: &[usize],
    mut visit: impl FnMut(usize, &'a Node, Transform),
) -> Parsed<()> {
    let mut seen = vec![false; nodes.len()];
    let mut stack: Vec<_> = roots.iter().rev().map(|&root| (root, Transform::identity())).collect();
    while let Some((place, parent)) = stack.pop() {
        let node = item(nodes, place, "node")?;
        if std::mem::replace(&mut seen[place], true) {
            let fault = Fault::new("reached twice, but nodes must form a tree");
            return Err(fault.at(Place::Item("node", place)));
        }
        let transform = parent * local_transform(node);
        visit(place, node, transform);
        stack.extend(node.children.iter().rev().map(|&child| (child, transform)));
    }
    Ok(())
}

fn local_transform(node: &Node) -> Transform {
    if let Some(columns) = &node.matrix {
        return Transform::from_column_slice(columns);
    }
    let rotation = node.rotation.map_or(Rotation3::identity(), |[x, y, z, w]| {
        UnitQuaternion::from_quaternion(Quaternion::new(w, x, y, z)).into()
    });
    let scaling = Transform::new_nonuniform_scaling(&node.scale.unwrap_or([1.0; 3]).into());
    Transform::new_translation(&node.translation.into()) * rotation.to_homogeneous() * scaling
}
