//! One model part of a package: its objects and its build.

use nalgebra::Matrix4;
use rustc_hash::{FxHashMap, FxHashSet};
use shapeprint_mesh::{Point, Rgb, Triangle};

use crate::{
    Unit,
    colour::UNPAINTED,
    error::{Fault, Parsed, quoted},
    text::not_a,
    xml::{self, Element, Node, number, whole_number},
};

/// Required extensions that are honoured, or that leave the shape as its triangles give it.
const SUPPORTED_EXTENSIONS: [&str; 3] = ["/production/", "/material/", "/trianglesets/"];

pub(super) type Transform = Matrix4<f64>;

/// An item of the build, or a component of an object.
pub(super) struct Reference {
    /// Absent for an object in the same part.
    pub part: Option<String>,
    pub id: u32,
    pub transform: Transform,
}

#[derive(Default)]
pub(super) struct Object {
    pub name: Option<String>,
    /// A support or a slicer's modifier, which is not part of the shape.
    pub is_auxiliary: bool,
    pub positions: Vec<Point>,
    pub triangles: Vec<Triangle>,
    /// Of the triangles up to the last that has one.
    pub colours: Vec<Rgb>,
    pub components: Vec<Reference>,
}

impl Object {
    /// Removes these runs of triangles, each given by its first and last, and the vertices that only
    /// they use.
    pub fn remove(&mut self, mut runs: Vec<[usize; 2]>) {
        runs.sort_unstable();
        let (mut is_kept, mut done) = (vec![true; self.triangles.len()], 0);
        for [first, last] in runs {
            let end = last.saturating_add(1).clamp(done, is_kept.len());
            is_kept[first.clamp(done, end)..end].fill(false);
            done = end;
        }
        let mut is_used = vec![false; self.positions.len()];
        retain(&mut self.triangles, &is_kept);
        retain(&mut self.colours, &is_kept);
        self.triangles.as_flattened().iter().for_each(|&vertex| is_used[vertex as usize] = true);
        retain(&mut self.positions, &is_used);
        let count =
            |used: &mut u32, &is_used| Some(std::mem::replace(used, *used + u32::from(is_used)));
        let numbers: Vec<u32> = is_used.iter().scan(0, count).collect();
        self.triangles.as_flattened_mut().iter_mut().for_each(|it| *it = numbers[*it as usize]);
    }
}

fn retain<T>(items: &mut Vec<T>, is_kept: &[bool]) {
    let mut is_kept = is_kept.iter();
    items.retain(|_| is_kept.next() == Some(&true));
}

#[derive(Default)]
pub(super) struct Part {
    pub unit: Option<Unit>,
    pub objects: Vec<(u32, Object)>,
    pub build: Vec<Reference>,
}

#[derive(Default)]
struct Parser {
    part: Part,
    has_model: bool,
    /// Extensions, such as slices, have vertices of their own.
    is_in_mesh: bool,
    ids: FxHashSet<u32>,
    palettes: FxHashMap<u32, Vec<Rgb>>,
    open_palette: u32,
    /// The palette and the colour that the open object's triangles have unless they say otherwise.
    paint: [Option<u32>; 2],
}

impl Part {
    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        let mut parser = Parser::default();
        xml::walk(bytes, |node| match node {
            Node::Open(element) => parser.open(element),
            Node::Close("mesh") => {
                parser.is_in_mesh = false;
                Ok(())
            }
            _ => Ok(()),
        })?;
        if parser.has_model { Ok(parser.part) } else { Err(Fault::new("expected <model>")) }
    }
}

impl Parser {
    fn open(&mut self, element: &Element) -> Parsed<()> {
        match element.name() {
            "mesh" => self.is_in_mesh = true,
            "vertex" if self.is_in_mesh => {
                let [x, y, z] = element.get(["x", "y", "z"])?;
                let value = |name, text| number(element.require(name, text)?);
                let point = Point::new(value("x", &x)?, value("y", &y)?, value("z", &z)?);
                self.object()?.positions.push(point);
            }
            "triangle" => self.triangle(element)?,
            "component" => self.object()?.components.push(reference(element)?),
            "item" => self.part.build.push(reference(element)?),
            "object" => {
                let [id, name, kind, palette, colour] =
                    element.get(["id", "name", "type", "pid", "pindex"])?;
                self.paint = [optional(&palette)?, optional(&colour)?];
                let is_auxiliary =
                    matches!(kind.as_deref(), Some("support" | "solidsupport" | "other"));
                let object =
                    Object { name: name.map(String::from), is_auxiliary, ..Object::default() };
                let id = whole_number(element.require("id", &id)?)?;
                if !self.ids.insert(id) {
                    return Err(Fault::new(format!("two objects have the id {id}")));
                }
                self.part.objects.push((id, object));
            }
            "basematerials" | "colorgroup" => {
                self.open_palette = whole_number(element.require("id", &element.get(["id"])?[0])?)?;
            }
            "base" | "color" => {
                let colour = element.get(["displaycolor", "color"])?.into_iter().flatten().next();
                let colour = colour.and_then(|text| hexadecimal(&text)).unwrap_or(UNPAINTED);
                self.palettes.entry(self.open_palette).or_default().push(colour);
            }
            "model" => self.model(element)?,
            _ => {}
        }
        Ok(())
    }

    fn object(&mut self) -> Parsed<&mut Object> {
        let last = self.part.objects.last_mut().map(|(_, object)| object);
        last.ok_or_else(|| Fault::new("geometry outside an <object>"))
    }

    fn model(&mut self, element: &Element) -> Parsed<()> {
        self.has_model = true;
        let [unit, required] = element.get(["unit", "requiredextensions"])?;
        let named = |name: &str| Unit::named(name).ok_or_else(|| not_a(name.as_bytes(), "a unit"));
        self.part.unit = unit.as_deref().map(named).transpose()?;
        for prefix in required.iter().flat_map(|prefixes| prefixes.split_whitespace()).take(64) {
            let [address] = element.get([prefix])?;
            let address = address.as_deref().unwrap_or(prefix);
            if !SUPPORTED_EXTENSIONS.iter().any(|known| address.contains(known)) {
                return Err(Fault::new(format!(
                    "required extension not supported: {}",
                    quoted(address)
                )));
            }
        }
        Ok(())
    }

    fn triangle(&mut self, element: &Element) -> Parsed<()> {
        let [a, b, c, palette, colour] = element.get(["v1", "v2", "v3", "pid", "p1"])?;
        let palette = optional(&palette)?.or(self.paint[0]).and_then(|id| self.palettes.get(&id));
        let colour = palette.zip(optional(&colour)?.or(self.paint[1]));
        let colour = colour.and_then(|(palette, place)| palette.get(place as usize).copied());
        let object = self.object()?;
        let vertices = object.positions.len();
        let index = |name, text| match whole_number(element.require(name, text)?)? {
            index if (index as usize) < vertices => Ok(index),
            index => Err(Fault::index_out_of_range(index, vertices)),
        };
        if let Some(colour) = colour {
            object.colours.resize(object.triangles.len(), UNPAINTED);
            object.colours.push(colour);
        }
        object.triangles.push([index("v1", &a)?, index("v2", &b)?, index("v3", &c)?]);
        Ok(())
    }
}

fn optional(text: &Option<std::borrow::Cow<str>>) -> Parsed<Option<u32>> {
    text.as_deref().map(whole_number).transpose()
}

/// From `#RRGGBB`, with or without an alpha after it.
fn hexadecimal(text: &str) -> Option<Rgb> {
    let [_, rgb @ ..] = u32::from_str_radix(text.get(1..7)?, 16).ok()?.to_be_bytes();
    Some(rgb)
}

fn reference(element: &Element) -> Parsed<Reference> {
    let [id, part, matrix] = element.get(["objectid", "path", "transform"])?;
    let mut transform = Transform::identity();
    if let Some(matrix) = matrix.filter(|text| !text.trim().is_empty()) {
        let values = matrix.split_whitespace().map(number).collect::<Parsed<Vec<_>>>()?;
        if values.len() != 12 {
            return Err(Fault::new(format!("a transform has 12 numbers, not {}", values.len())));
        }
        // The file's rows act on row vectors, so they are our columns.
        transform.fixed_view_mut::<3, 4>(0, 0).copy_from_slice(&values);
    }
    let id = whole_number(element.require("objectid", &id)?)?;
    Ok(Reference { part: part.map(String::from), id, transform })
}
