//! Reads a function together with what it is defined on.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ndarray::{Array1, Array2, ArrayD, Axis};
use shapeprint_descriptors::{
    ShapeComplex,
    colour::ColouredSurface,
    phog::{COLOUR_WEIGHT, Hybrid, Surface, mean_geodesic},
};
use shapeprint_mesh::{KdTree, Mesh};
use shapeprint_mesh_io::ReadOptions;
use shapeprint_persistence::{Complex, Diagram};

use crate::{Usage, console, inputs, numpy};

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
            _ if is_array(given) => Self::File(given),
            _ => bail!(Usage(format!(
                "{}: a function is a .npy file, or one of height, x, y, z, radius, geodesic, \
                 lightness and hybrid",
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
            let Function::File(values) = function else {
                bail!(Usage(format!("{}: a named function needs a shape", input.display())));
            };
            let (cells, values) = (array(input)?, table(values)?);
            let complex = complex_of(&cells, values.nrows()).with_context(|| name(input))?;
            return Ok(Self { complex, values, originals: None });
        }
        if let Function::Lightness | Function::Hybrid(_) = function {
            let shape = inputs::shape(input, &ReadOptions::default())?;
            return Self::of_colour(&shape, function).with_context(|| name(input));
        }
        let shape = ShapeComplex::new(&inputs::shape(input, &ReadOptions::WITHOUT_TEXTURES)?)?;
        let (mesh, centre) = (&shape.mesh, shape.mesh.centroid());
        let values = match function {
            Function::File(path) => {
                let values = table(path)?;
                let (given, kept) = (values.nrows(), mesh.positions().len());
                let both = || format!("{} on {}", path.display(), input.display());
                let welded = shape.welded(values.view()).with_context(both)?;
                if kept < given {
                    let fewer = format!("{} of {given} vertices", given - kept);
                    console::warn(format_args!("{}: {fewer} are copies or loose", name(input)));
                }
                welded
            }
            Function::Coordinate(axis) => column(mesh.positions().iter().map(|point| point[axis])),
            Function::Radius => {
                column(mesh.positions().iter().map(|point| (point - centre).norm()))
            }
            _ => column(mean_geodesic(mesh).with_context(|| name(input))?),
        };
        Ok(Self { complex: shape.complex, values, originals: Some(shape.originals) })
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

    fn of_colour(shape: &Mesh, function: Function) -> Result<Self> {
        let triangles = shape.triangles().len().clamp(COLOUR_TRIANGLES, 10_000_000);
        let (copy, values) = if let Function::Hybrid(weight) = function {
            let surface = Surface::new(shape, COLOUR_TRIANGLES)?;
            (ShapeComplex::new(surface.mesh())?, column(Hybrid::new(&surface, weight)?.values))
        } else {
            let ColouredSurface { mesh, colours, .. } = ColouredSurface::new(shape, triangles)?;
            (ShapeComplex::new(&mesh)?, column(colours.iter().map(|&[lightness, ..]| lightness)))
        };
        let tree = KdTree::new(shape.positions());
        let nearest = copy.mesh.positions().iter().filter_map(|point| tree.nearest(point));
        let (values, originals) = (copy.welded(values.view())?, Some(nearest.collect()));
        Ok(Self { complex: copy.complex, values, originals })
    }
}

pub fn array(path: &Path) -> Result<ArrayD<f64>> {
    ensure!(is_array(path), Usage(format!("{}: must end in .npy", path.display())));
    numpy::read_array(path).with_context(|| name(path))
}

fn is_array(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}

fn name(path: &Path) -> String {
    path.display().to_string()
}

fn column(values: impl IntoIterator<Item = f64>) -> Array2<f64> {
    Array1::from_iter(values).insert_axis(Axis(1))
}

fn table(path: &Path) -> Result<Array2<f64>> {
    let values = array(path)?;
    match values.ndim() {
        1 => Ok(column(values)),
        2 => Ok(values.into_dimensionality()?),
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
        ensure!(f64::from(value as u32) == value, "row {row} holds {value}, not a vertex number");
        Ok(value as u32)
    };
    let numbers = cells.iter().enumerate().map(vertex).collect::<Result<Vec<u32>>>()?;
    Ok(match corners {
        2 => Complex::graph(vertices, numbers.as_chunks().0)?,
        _ => Complex::surface(vertices, numbers.as_chunks().0)?,
    })
}
