//! The primitives of a scene, posed and gathered into one mesh.

use std::{
    collections::{HashMap, hash_map::Entry},
    ops::Range,
};

use shapeprint_mesh::{Mesh, Point, Triangle, Vector};

use super::{
    appearance::Appearance,
    data::Data,
    scene::{Instance, Scene, Transform},
    schema::{self, Attributes, Primitive, item},
};
use crate::{
    Place,
    context::Context,
    error::{Fault, Parsed, check_limits},
    memory,
    polygon::{Faces, fan, strip},
    values::to_index,
};

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;
/// Primitives, joints and morph targets. Bounds the work of a file that shows them many times.
const MAX_PIECES: usize = 10_000_000;
/// Room for a vertex's attributes and many active morph targets.
const ROWS_PER_ELEMENT: usize = 64;

/// What a primitive added to the mesh.
pub(super) struct Part<'a> {
    pub primitive: &'a Primitive,
    pub vertices: Range<usize>,
    pub triangles: Range<usize>,
}

pub(super) fn assemble(data: &Data, context: &mut Context) -> Parsed<Mesh> {
    let scene = Scene::of(data.document)?;
    let (vertices, triangles) = measure(data, &scene)?;
    data.rows_left.set((vertices + triangles).saturating_mul(ROWS_PER_ELEMENT).max(MAX_PIECES));
    let mut positions: Vec<Point> = memory::reserve(vertices)?;
    let mut faces = Faces::with_capacity(triangles)?;
    let mut parts = Vec::new();
    for instance in &scene.instances {
        if instance.node.is_some_and(|node| node.extensions.contains_key("EXT_mesh_gpu_instancing"))
        {
            context.warn("the copies of EXT_mesh_gpu_instancing are left out");
        }
        let mesh = &data.document.meshes[instance.mesh];
        let mut add_mesh = || {
            let joints = joint_transforms(data, &scene, instance)?;
            let mut shared = HashMap::new();
            for (primitive, accessor) in with_positions(mesh) {
                let key = vertex_list(primitive);
                if let Entry::Vacant(entry) = shared.entry(key) {
                    let weights = instance.node.and_then(|node| node.weights.as_ref());
                    let mut points =
                        morphed(data, primitive, accessor, weights.unwrap_or(&mesh.weights))?;
                    let is_mirrored =
                        pose(data, primitive, &joints, &instance.transform, &mut points)?;
                    entry.insert((positions.len()..positions.len() + points.len(), is_mirrored));
                    positions.extend(points);
                }
                let (vertices, is_mirrored) = shared[&key].clone();
                let first = faces.len();
                add_triangles(data, primitive, &vertices, &mut faces.triangles)?;
                if is_mirrored {
                    faces.triangles[first..].iter_mut().for_each(|triangle| triangle.swap(1, 2));
                }
                parts.push(Part { primitive, vertices, triangles: first..faces.len() });
            }
            Parsed::Ok(())
        };
        add_mesh().map_err(|fault| fault.at(Place::Item("mesh", instance.mesh)))?;
    }
    let colouring =
        Appearance::new(data, context).colouring(&parts, positions.len(), &faces.triangles)?;
    faces.finish(positions, colouring)
}

fn with_positions(mesh: &schema::Mesh) -> impl Iterator<Item = (&Primitive, usize)> {
    mesh.primitives.iter().filter_map(|p| Some((p, *p.attributes.get("POSITION")?)))
}

/// Primitives of a mesh that agree in this share their vertices.
fn vertex_list(primitive: &Primitive) -> ([Option<&usize>; 4], &[Attributes]) {
    let names = ["POSITION", "COLOR_0", "JOINTS_0", "WEIGHTS_0"];
    (names.map(|name| primitive.attributes.get(name)), &primitive.targets)
}

/// At most how many vertices and triangles the scene has, checked against the limits.
fn measure(data: &Data, scene: &Scene) -> Parsed<(usize, usize)> {
    let (mut vertices, mut triangles, mut pieces) = (0, 0, 0);
    for instance in &scene.instances {
        let mesh = item(&data.document.meshes, instance.mesh, "mesh")?;
        let skin = instance.node.and_then(|node| data.document.skins.get(node.skin?));
        pieces += skin.map_or(0, |skin| skin.joints.len());
        pieces +=
            mesh.primitives.iter().map(|primitive| 1 + primitive.targets.len()).sum::<usize>();
        if pieces > MAX_PIECES {
            let cause =
                format!("more than the limit of {MAX_PIECES} primitives, joints and morph targets");
            return Err(Fault::new(cause));
        }
        let mut lists = HashMap::new();
        for (primitive, accessor) in with_positions(mesh) {
            vertices +=
                lists.insert(vertex_list(primitive), ()).map_or(data.count(accessor)?, |()| 0);
            let corners = data.count(primitive.indices.unwrap_or(accessor))?;
            triangles += match primitive.mode.unwrap_or(TRIANGLES) {
                TRIANGLES => corners / 3,
                STRIP | FAN => corners.saturating_sub(2),
                _ => 0,
            };
            check_limits(vertices, triangles)?;
        }
    }
    Ok((vertices, triangles))
}

/// The rows of an attribute, which must be one for each of `vertices`.
pub(super) fn attribute<const N: usize>(
    data: &Data,
    attributes: &Attributes,
    name: &str,
    vertices: usize,
) -> Parsed<Option<Vec<[f64; N]>>> {
    let Some(&accessor) = attributes.get(name) else { return Ok(None) };
    match data.count(accessor)? {
        count if count == vertices => data.rows(accessor, Ok).map(Some),
        count => Err(Fault::new(format!("{name} has {count} rows for {vertices} vertices"))
            .at(Place::Item("accessor", accessor))),
    }
}

fn morphed(
    data: &Data,
    primitive: &Primitive,
    accessor: usize,
    weights: &[f64],
) -> Parsed<Vec<Point>> {
    let source = &data.document.accessors[accessor];
    if source.buffer_view.is_none() && source.sparse.is_none() {
        // By the specification these are zeros, but it means that an extension holds the data.
        return Err(Fault::new("positions have no data").at(Place::Item("accessor", accessor)));
    }
    let mut points = data.rows(accessor, |row: [f64; 3]| Ok(Point::from(row)))?;
    for (target, &weight) in primitive.targets.iter().zip(weights).filter(|(_, w)| **w != 0.0) {
        let offsets = attribute::<3>(data, target, "POSITION", points.len())?.unwrap_or_default();
        for (point, offset) in points.iter_mut().zip(offsets) {
            *point += Vector::from(offset) * weight;
        }
    }
    Ok(points)
}

/// For each joint of the instance's skin, from the mesh's frame to the scene's.
fn joint_transforms(data: &Data, scene: &Scene, instance: &Instance) -> Parsed<Vec<Transform>> {
    let Some(skin) = instance.node.and_then(|node| node.skin) else { return Ok(Vec::new()) };
    let skin = item(&data.document.skins, skin, "skin")?;
    let unbind = match skin.inverse_bind_matrices {
        Some(accessor) => {
            data.rows(accessor, |row: [f64; 16]| Ok(Transform::from_column_slice(&row)))?
        }
        None => vec![Transform::identity(); skin.joints.len()],
    };
    let transform = |(joint, &node)| {
        Ok(item(&scene.transforms, node, "node")? * item(&unbind, joint, "inverse bind matrix")?)
    };
    skin.joints.iter().enumerate().map(transform).collect()
}

/// Moves the points into the scene, and says whether that mirrored them. Joints, where there are
/// any, take the place of the node's own transform.
fn pose(
    data: &Data,
    primitive: &Primitive,
    joints: &[Transform],
    transform: &Transform,
    points: &mut [Point],
) -> Parsed<bool> {
    let apply = |transform: &Transform, point: &Point| (transform * point.to_homogeneous()).xyz();
    let mirrors = |transform: &Transform| transform.fixed_view::<3, 3>(0, 0).determinant() < 0.0;
    if joints.is_empty() || !primitive.attributes.contains_key("JOINTS_0") {
        points.iter_mut().for_each(|point| *point = apply(transform, point).into());
        return Ok(mirrors(transform));
    }
    let mut sums = vec![(Vector::zeros(), 0.0); points.len()];
    for set in 0.. {
        let read = |name| {
            attribute::<4>(data, &primitive.attributes, &format!("{name}_{set}"), points.len())
        };
        let (Some(places), Some(weights)) = (read("JOINTS")?, read("WEIGHTS")?) else { break };
        for (vertex, (sum, total)) in sums.iter_mut().enumerate() {
            for (place, weight) in places[vertex].into_iter().zip(weights[vertex]) {
                if weight != 0.0 {
                    *sum += apply(item(joints, place as usize, "joint")?, &points[vertex]) * weight;
                    *total += weight;
                }
            }
        }
    }
    for (point, (sum, total)) in points.iter_mut().zip(sums) {
        *point = if total == 0.0 { apply(&joints[0], point) } else { sum / total }.into();
    }
    Ok(mirrors(&joints[0]))
}

/// Points and lines add their vertices but no triangles.
fn add_triangles(
    data: &Data,
    primitive: &Primitive,
    vertices: &Range<usize>,
    triangles: &mut Vec<Triangle>,
) -> Parsed<()> {
    let mode = primitive.mode.unwrap_or(TRIANGLES);
    if mode < TRIANGLES {
        return Ok(());
    }
    let first = vertices.start as u32;
    let indices = match primitive.indices {
        Some(accessor) => {
            data.rows(accessor, |[index]| Ok(first + to_index(index, vertices.len())?))?
        }
        None => (first..vertices.end as u32).collect(),
    };
    match (mode, indices.as_chunks()) {
        (TRIANGLES, (whole, [])) => triangles.extend_from_slice(whole),
        (TRIANGLES, _) => {
            return Err(Fault::new(format!("{} corners make no whole triangles", indices.len())));
        }
        (STRIP, _) => triangles.extend(strip(&indices)),
        (FAN, _) => triangles.extend(fan(&indices)),
        _ => return Err(Fault::new(format!("unknown primitive mode {mode}"))),
    }
    Ok(())
}
