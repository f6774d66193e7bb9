//! The objects of all the parts, linked to each other, and their placing in space.

use rustc_hash::FxHashMap;
use shapeprint_mesh::{Colouring, Mesh};

use super::{
    part::{Object, Part, Reference, Transform},
    parts::{Parts, key},
};
use crate::{
    Place, Unit,
    colour::UNPAINTED,
    error::{Fault, Parsed, check_limits, quoted},
};

const MAX_DEPTH: usize = 64;
/// Components can repeat a small mesh without end. This many elements are allowed in any case.
const FREE_ELEMENTS: usize = 20_000_000;
const MAX_REPEATS: usize = 20;

#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub object: usize,
    pub transform: Transform,
}

impl Placement {
    pub fn is_mirrored(&self) -> bool {
        self.transform.determinant() < 0.0
    }
}

struct Linked {
    id: u32,
    object: Object,
    components: Vec<Placement>,
    /// With its components.
    triangles: usize,
    /// Vertices, triangles and placements, with its components.
    elements: usize,
}

pub(super) struct Assembly {
    pub unit: Unit,
    /// Never empty, and each item has a triangle.
    pub build: Vec<Placement>,
    objects: Vec<Linked>,
}

struct Loader<'a, B> {
    parts: &'a Parts<'a, B>,
    unit: Unit,
    /// The objects that nothing has referred to yet, with their part's unit.
    unlinked: FxHashMap<String, (Unit, FxHashMap<u32, Object>)>,
    places: FxHashMap<(String, u32), usize>,
    objects: Vec<Linked>,
}

impl Assembly {
    pub fn load(parts: &Parts<impl AsRef<[u8]>>) -> Parsed<Self> {
        let root = parts.root()?;
        let Part { unit, mut objects, mut build } = parts.parse(&root, Part::parse)?;
        let mut modifiers = parts.slicer_modifiers();
        for (id, object) in &mut objects {
            if let Some(runs) = modifiers.remove(id) {
                object.remove(runs);
            }
        }
        if build.is_empty() {
            build = outermost(&objects);
        }
        let unit = unit.unwrap_or(Unit::Millimetre);
        let unlinked =
            [(root.clone(), (unit, objects.into_iter().collect()))].into_iter().collect();
        let (places, objects) = Default::default();
        let mut loader = Loader { parts, unit, unlinked, places, objects };
        let build = loader.link_all(&root, build, 0)?;
        if build.is_empty() {
            return Err(Fault::new("the package holds no triangles (a sliced file keeps none)"));
        }
        Ok(Self { unit, build, objects: loader.objects })
    }

    /// An object's id in its part, and its name.
    pub fn identity(&self, object: usize) -> (u32, Option<&str>) {
        let Linked { id, object, .. } = &self.objects[object];
        (*id, object.name.as_deref().filter(|name| !name.trim().is_empty()))
    }

    /// About how much memory it takes.
    pub fn weight(&self) -> usize {
        let weight = |Linked { object, components, .. }: &Linked| {
            200 + size_of_val(&*object.positions)
                + size_of_val(&*object.triangles)
                + size_of_val(&**components)
        };
        self.objects.iter().map(weight).sum::<usize>() + size_of_val(&*self.build)
    }

    pub fn check_size(&self, placements: &[Placement]) -> Parsed<()> {
        let own = |it: &Linked| it.object.positions.len() + it.object.triangles.len();
        let limit = FREE_ELEMENTS.max(MAX_REPEATS * self.objects.iter().map(own).sum::<usize>());
        let placed = placements.iter().map(|placement| self.objects[placement.object].elements);
        match placed.fold(0, usize::saturating_add) {
            elements if elements <= limit => check_limits(elements, 0),
            _ => Err(Fault::new(format!("repeats make more than {limit} vertices and triangles"))),
        }
    }

    pub fn mesh(&self, placements: &[Placement]) -> Parsed<Mesh> {
        self.check_size(placements)?;
        let (mut positions, mut triangles, mut colours) = (Vec::new(), Vec::new(), Vec::new());
        let mut waiting: Vec<_> = placements.iter().rev().copied().collect();
        while let Some(placement @ Placement { transform, .. }) = waiting.pop() {
            let Linked { object, components, .. } = &self.objects[placement.object];
            if !object.colours.is_empty() {
                colours.resize(triangles.len(), UNPAINTED);
                colours.extend(&object.colours);
            }
            // A mirror would turn the solid inside out.
            let order = if placement.is_mirrored() { [0, 2, 1] } else { [0, 1, 2] };
            let first = positions.len() as u32;
            triangles
                .extend(object.triangles.iter().map(|it| order.map(|corner| first + it[corner])));
            positions.extend(object.positions.iter().map(|point| transform.transform_point(point)));
            let place = |it: &Placement| Placement { transform: transform * it.transform, ..*it };
            waiting.extend(components.iter().rev().map(place));
        }
        let mesh = Mesh::new(positions, triangles)?;
        if colours.is_empty() {
            return Ok(mesh);
        }
        colours.resize(mesh.triangles().len(), UNPAINTED);
        Ok(mesh.with_colouring(Colouring::Face(colours))?)
    }
}

/// For a file without a build: the objects that are no component of another.
fn outermost(objects: &[(u32, Object)]) -> Vec<Reference> {
    let components = objects.iter().flat_map(|(_, object)| &object.components);
    let inner: rustc_hash::FxHashSet<_> =
        components.filter(|it| it.part.is_none()).map(|it| it.id).collect();
    let ids = objects.iter().map(|(id, _)| *id).filter(|id| !inner.contains(id));
    ids.map(|id| Reference { part: None, id, transform: Transform::identity() }).collect()
}

impl<B: AsRef<[u8]>> Loader<'_, B> {
    /// Leaves out what adds nothing to the shape.
    fn link_all(
        &mut self,
        from: &str,
        all: Vec<Reference>,
        depth: usize,
    ) -> Parsed<Vec<Placement>> {
        let mut placements = Vec::new();
        for Reference { part, id, transform } in all {
            let part = part.map_or_else(|| from.into(), |name| key(&name));
            let object = self.link(&part, id, depth)?;
            let millimetres = |part: &str| self.unlinked[part].0.millimetres();
            let scaling = Transform::new_scaling(millimetres(&part) / millimetres(from));
            if self.objects[object].triangles > 0 && !self.objects[object].object.is_auxiliary {
                placements.push(Placement { object, transform: transform * scaling });
            }
        }
        Ok(placements)
    }

    fn link(&mut self, part: &str, id: u32, depth: usize) -> Parsed<usize> {
        if let Some(&place) = self.places.get(&(part.into(), id)) {
            return Ok(place);
        }
        if !self.unlinked.contains_key(part) {
            let Part { unit, objects, .. } = self.parts.parse(part, Part::parse)?;
            self.unlinked
                .insert(part.into(), (unit.unwrap_or(self.unit), objects.into_iter().collect()));
        }
        let fault = |cause| Fault::new(cause).at(Place::Item("object", id as usize));
        let object = self.unlinked.get_mut(part).and_then(|(_, objects)| objects.remove(&id));
        let lacking = || fault(format!("it is not in {}, or it contains itself", quoted(part)));
        let mut object = object.ok_or_else(lacking)?;
        if depth > MAX_DEPTH {
            return Err(fault(format!("components nested more than {MAX_DEPTH} deep")));
        }
        let components = self.link_all(part, std::mem::take(&mut object.components), depth + 1)?;
        let inner = || components.iter().map(|placement| &self.objects[placement.object]);
        let triangles =
            inner().map(|it| it.triangles).fold(object.triangles.len(), usize::saturating_add);
        let own = 1 + object.positions.len() + object.triangles.len();
        let elements = inner().map(|it| it.elements).fold(own, usize::saturating_add);
        self.objects.push(Linked { id, object, components, triangles, elements });
        self.places.insert((part.into(), id), self.objects.len() - 1);
        Ok(self.objects.len() - 1)
    }
}
