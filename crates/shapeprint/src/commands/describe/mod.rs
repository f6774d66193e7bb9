mod kinds;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use kinds::{Description, Kind, Parameters};
use ndarray::{Array1, ArrayD, arr0};
use serde_json::{Value, json};
use shapeprint_mesh::{Colouring, Mesh, Rgb};
use shapeprint_mesh_io::ReadOptions;
use shapeprint_spectral::PreparedShape;

use crate::{Usage, console, inputs, numpy, output::Output, paint};

/// Stable points are marked out to this share of the shape's radius.
const MARK: f64 = 0.04;

/// Compute a descriptor of a shape scaled to unit area
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint describe hand.off --kind hks -o hand.npy
  shapeprint describe hand.off --kind spin-image --radius 0.1 -o hand.npz
  shapeprint describe hand.off --kind wks --column 20 -o painted.ply")]
pub struct Describe {
    /// A mesh or point cloud
    shape: PathBuf,
    /// Which descriptor; all but the last two have a row for each vertex
    #[arg(long, value_enum, default_value_t = Kind::Hks)]
    kind: Kind,
    /// F.npy for the numbers, F.npz for those and the parameters, or F.ply for the shape painted
    /// with one column
    #[arg(short, long, value_name = "F")]
    output: PathBuf,
    #[command(flatten)]
    parameters: Parameters,
    /// The column to paint, counted from 0 [default: 0, or a histogram's bin at the vertex]
    #[arg(long, value_name = "N")]
    column: Option<usize>,
    /// Print the array's shape and the parameters chosen, as JSON
    #[arg(long)]
    json: bool,
}

impl Describe {
    pub fn run(self) -> Result<()> {
        self.parameters.check(self.kind)?;
        let formats = &["npy", "npz", "ply"][..if self.kind == Kind::Shapedna { 2 } else { 3 }];
        let output = Output::new(&self.output, formats, [&*self.shape])?;
        let paints_column = output.extension == "ply" && self.kind != Kind::StablePoints;
        ensure!(
            self.column.is_none() || paints_column,
            Usage("--column is for -o F.ply, with a kind that has a row for each vertex".into())
        );
        let reading = match self.kind {
            Kind::ColourHks => ReadOptions::default(),
            _ => ReadOptions::WITHOUT_TEXTURES,
        };
        let shape = inputs::shape(&self.shape, &reading)?;
        let mut found = self.compute(&shape).with_context(|| self.shape.display().to_string())?;
        let values = &found.values;
        match output.extension {
            "ply" => {
                let colours = Colouring::Vertex(self.colours(&shape, &found)?);
                output.write_shape(&shape.with_colouring(colours)?)?;
            }
            "npz" => {
                let parameters = arrays(&found.facts);
                let mut arrays = vec![("values", values.view())];
                arrays.extend(parameters.iter().map(|(name, array)| (*name, array.view())));
                output.write(|out| numpy::write_npz(out, &arrays))?;
            }
            _ if self.kind == Kind::StablePoints => output.write(|out| {
                numpy::write_npy(out, values.shape(), values.iter().map(|&vertex| vertex as i64))
            })?,
            _ => {
                output.write(|out| numpy::write_npy(out, values.shape(), values.iter().copied()))?
            }
        }
        found.facts["shape"] = json!(values.shape());
        if self.json { console::print_json(&found.facts) } else { Ok(()) }
    }

    fn compute(&self, shape: &Mesh) -> Result<Description> {
        let spinner = console::spinner("describing");
        let options = self.parameters.shape_options();
        let found = self.kind.compute(&PreparedShape::new(shape, &options)?, &self.parameters)?;
        drop(spinner);
        if let Some(components @ 2..) = found.facts["components"].as_u64() {
            let name = self.shape.display();
            console::warn(format_args!("{name}: {components} components; no heat crosses a gap"));
        }
        Ok(found)
    }

    fn colours(&self, shape: &Mesh, found: &Description) -> Result<Vec<Rgb>> {
        if self.kind == Kind::StablePoints {
            let (points, reach) = (shape.positions(), MARK * shape.radius());
            let colour = |point: &shapeprint_mesh::Point| {
                let is_near = |&vertex: &f64| (points[vertex as usize] - point).norm() <= reach;
                if found.values.iter().any(is_near) { [220, 40, 40] } else { [200; 3] }
            };
            return Ok(points.iter().map(colour).collect());
        }
        let table = found.values.view().into_dimensionality::<ndarray::Ix2>()?;
        let (column, last) = (self.column.unwrap_or(found.column), table.ncols() - 1);
        ensure!(column <= last, Usage(format!("--column must be from 0 to {last}")));
        Ok(paint::colours(table.column(column)))
    }
}

/// Each number and each list of numbers in an object.
fn arrays(facts: &Value) -> Vec<(&str, ArrayD<f64>)> {
    let array = |fact: &Value| match fact {
        Value::Array(list) => {
            Some(Array1::from_iter(list.iter().filter_map(Value::as_f64)).into_dyn())
        }
        _ => Some(arr0(fact.as_f64()?).into_dyn()),
    };
    let named = facts.as_object().into_iter().flatten();
    named.filter_map(|(name, fact)| Some((name.as_str(), array(fact)?))).collect()
}
