//! Reads a function together with what it is defined on.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ndarray::{Array1, Array2, ArrayD, Axis};
use shapeprint_descriptors::{
    ShapeComplex,
    colour::ColouredSurface,
    phog::{COLOUR_WEIGHT, Hybrid, Surface, mean_geodesic},
};
use shapeprint_eval::NumberTable;
use shapeprint_mesh::{KdTree, Mesh, Repaired, brief, repair};
use shapeprint_mesh_io::{ReadOptions, has_extension};
use shapeprint_persistence::{Complex, Diagram};

use crate::{Usage, console, files::is_array, inputs, numpy};

/// Colour is read on at least this many triangles, so that a coarse mesh shows its texture.
const COLOUR_TRIANGLES: usize = 20_000;

#[derive(Clone, Copy)]
pub enum Function<'a> {
    File(&'a Path),
    Coordinate(usize),
    Radius,
    Geodesic,
    Lightness,
    Hybrid(f64),
}

impl<'a> Function<'a> {
    pub fn parse(given: &'a Path) -> Result<Self> {
        Ok(match given.to_string_lossy().to_lowercase().as_str() {
            "x" => Self::Coordinate(0),
            "y" => Self::Coordinate(1),
            "z" | "height" => Self::Coordinate(2),
            "radius" => Self::Radius,
            "geodesic" => Self::Geodesic,
            "lightness" => Self::Lightness,
            "hybrid" => Self::Hybrid(COLOUR_WEIGHT),
            _ if is_array(given) || is_text(given) => Self::File(given),
            _ => bail!(Usage(format!(
                "{}: a function is a .npy, .csv, .tsv or .txt file, or one of height, x, y, z, \
                 radius, geodesic, lightness and hybrid",
                given.display()
            ))),
        })
    }
}

pub struct Subject {
    pub complex: Complex,
    /// A row for each vertex of the complex.
    pub values: Array2<f64>,
    /// For a shape, the file's vertex at each of the complex's.
    originals: Option<Vec<u32>>,
}

impl Subject {
    pub fn read(input: &Path, function: Function) -> Result<Self> {
        if is_array(input) {
            let Function::File(path) = function else {
                bail!(Usage(format!("{}: a named function needs a shape", input.display())));
            };
            let (cells, values) = (array(input)?, table(path)?);
            let count = console::count(values.nrows(), "row");
            let both = || format!("{}, with the {count} of {}", name(input), name(path));
            let complex = complex_of(&cells, values.nrows()).with_context(both)?;
            return Ok(Self { complex, values, originals: None });
        }
        if let Function::Lightness | Function::Hybrid(_) = function {
            let shape = inputs::shape(input, &ReadOptions::default())?;
            return Self::of_colour(&shape, function).with_context(|| name(input));
        }
        let shape = inputs::shape(input, &ReadOptions::WITHOUT_TEXTURES)?;
        let Function::File(path) = function else {
            return Self::of_geometry(&shape, function).with_context(|| name(input));
        };
        let both = || format!("{} on {}", path.display(), input.display());
        let found = ShapeComplex::new(&shape, table(path)?.view()).with_context(both)?;
        let (given, kept) = (shape.positions().len(), found.originals.len());
        if let Some([a, b]) = found.conflict {
            let cause = format!("vertices {a} and {b} lie at one place but differ in value");
            console::warn(format_args!("{}: {cause}, so none are welded", both()));
        }
        if kept < given {
            let fewer = format!("{} of {given} vertices", given - kept);
            console::warn(format_args!("{}: {fewer} are copies or loose", name(input)));
        }
        Ok(Self::on_shape(found))
    }

    pub fn grid(input: &Path) -> Result<Self> {
        ensure!(is_array(input), Usage(format!("{}: a shape needs a --function", input.display())));
        let grid = array(input)?;
        let complex = Complex::grid(grid.shape()).with_context(|| name(input))?;
        Ok(Self { complex, values: column(grid), originals: None })
    }

    /// With the vertex numbers of the input file.
    pub fn renumbered(&self, diagram: Diagram) -> Diagram {
        match &self.originals {
            Some(originals) => diagram.renumbered(originals),
            None => diagram,
        }
    }

    fn on_shape(shape: ShapeComplex) -> Self {
        Self { complex: shape.complex, values: shape.values, originals: Some(shape.originals) }
    }

    fn of_geometry(shape: &Mesh, function: Function) -> Result<Self> {
        let Repaired { mesh, vertex_map, .. } = repair(shape);
        let (points, centre) = (mesh.positions().iter(), mesh.centroid());
        let values = match function {
            Function::Coordinate(axis) => points.map(|point| point[axis]).collect(),
            Function::Radius => points.map(|point| (point - centre).norm()).collect(),
            _ => mean_geodesic(&mesh)?,
        };
        let values = column(vertex_map.iter().map(|&copy| values[copy as usize]));
        Ok(Self::on_shape(ShapeComplex::new(shape, values.view())?))
    }

    fn of_colour(shape: &Mesh, function: Function) -> Result<Self> {
        let triangles = shape.triangles().len().clamp(COLOUR_TRIANGLES, 10_000_000);
        let (copy, values) = if let Function::Hybrid(weight) = function {
            let surface = Surface::new(shape, COLOUR_TRIANGLES)?;
            (surface.mesh().clone(), column(Hybrid::new(&surface, weight)?.values))
        } else {
            let ColouredSurface { mesh, colours, .. } = ColouredSurface::new(shape, triangles)?;
            (mesh, column(colours.iter().map(|&[lightness, ..]| lightness)))
        };
        let mut found = ShapeComplex::new(&copy, values.view())?;
        let tree = KdTree::new(shape.positions());
        for vertex in &mut found.originals {
            *vertex = tree.nearest(&copy.positions()[*vertex as usize]).unwrap_or(0);
        }
        Ok(Self::on_shape(found))
    }
}

pub fn array(path: &Path) -> Result<ArrayD<f64>> {
    let formats = "must end in .npy, .csv, .tsv or .txt";
    ensure!(is_array(path), Usage(format!("{}: {formats}", path.display())));
    numpy::read_array(path).with_context(|| name(path))
}

pub fn is_text(path: &Path) -> bool {
    has_extension(path, &["csv", "tsv", "txt"])
}

fn name(path: &Path) -> String {
    path.display().to_string()
}

fn column(values: impl IntoIterator<Item = f64>) -> Array2<f64> {
    Array1::from_iter(values).insert_axis(Axis(1))
}

fn table(path: &Path) -> Result<Array2<f64>> {
    let values =
        if is_text(path) { NumberTable::read(path)?.values.into_dyn() } else { array(path)? };
    match values.shape() {
        // MATLAB saves a vector as a row, and no function has more than four values at a vertex.
        [_] | [1, (5..)] => Ok(column(values)),
        [_, _] => Ok(values.into_dimensionality()?),
        _ => bail!("{}: has shape {:?}, not a row for each vertex", name(path), values.shape()),
    }
}

fn complex_of(cells: &ArrayD<f64>, vertices: usize) -> Result<Complex> {
    let corners = match cells.shape() {
        &[_, corners @ (2 | 3)] => corners,
        [0] => 2,
        shape => bail!("has shape {shape:?}, not a row of 2 or 3 for each edge or triangle"),
    };
    let vertex = |(place, &value): (usize, &f64)| {
        let row = place / corners;
        ensure!(
            f64::from(value as u32) == value,
            "row {row} holds {}, not a vertex number",
            brief(&value)
        );
        Ok(value as u32)
    };
    let numbers = cells.iter().enumerate().map(vertex).collect::<Result<Vec<u32>>>()?;
    Ok(match corners {
        2 => Complex::graph(vertices, numbers.as_chunks().0)?,
        _ => Complex::surface(vertices, numbers.as_chunks().0)?,
    })
}
