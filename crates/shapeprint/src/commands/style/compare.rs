use std::path::PathBuf;

use anyhow::{Result, bail};
use image::{ImageFormat, Rgba, RgbaImage};
use serde_json::{Value, json};
use shapeprint_collection::{Error, Explanation, Similarity, StyleModel};
use shapeprint_mesh::Vector;
use shapeprint_mesh_io::ReadOptions;
use shapeprint_render::{ThumbnailOptions, thumbnail};

use crate::{console, inputs, output::Output};

const SIDE: usize = 512;

/// Show the elements that two shapes have in common
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  shapeprint style compare furniture.style table.obj chair.obj -o both.png"
)]
pub struct Compare {
    /// A file from `style train`, with the measure `similarity`
    model: PathBuf,
    /// Two shape files
    #[arg(value_name = "SHAPE", num_args = 2, required = true, action = clap::ArgAction::Set)]
    shapes: Vec<PathBuf>,
    /// Draw the two with matched elements in one colour, to a .png file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print JSON, with the weights that were learned
    #[arg(long)]
    json: bool,
}

impl Compare {
    pub fn run(self) -> Result<()> {
        let inputs = self.shapes.iter().chain([&self.model]).map(PathBuf::as_path);
        let output = Output::optional(self.output.as_deref(), &["png"], inputs)?;
        let StyleModel::Similarity(catalogue) = super::open(&self.model)? else {
            bail!("{}: only --measure similarity matches elements", self.model.display());
        };
        let [first, second] =
            [0, 1].map(|n| inputs::shape(&self.shapes[n], &ReadOptions::WITHOUT_TEXTURES));
        let found = match catalogue.measure().explain(&first?, &second?) {
            Err(Error::Shape { shape, cause }) => {
                bail!("{}: {cause}", self.shapes[shape].display())
            }
            found => found?,
        };
        if let Some(output) = output {
            let picture = picture(&found)?;
            output.write(|out| {
                picture.write_to(out, ImageFormat::Png).map_err(std::io::Error::other)
            })?;
        }
        if self.json {
            return console::print_json(&report(&found, catalogue.measure()));
        }
        let shares = |[a, b]: [f32; 2]| {
            format!("{:>3.0}% and {:>3.0}% of the saliency", 100.0 * a, 100.0 * b)
        };
        console::print(|out| {
            writeln!(
                out,
                "distance {:.4}, of which {:.4} from the embedding",
                found.distance, found.embedded
            )?;
            for element in &found.elements {
                let (colour, distance) = (element.colour, element.distance);
                writeln!(out, "{colour:<9}  {}, {distance:.2} apart", shares(element.saliency))?;
            }
            writeln!(out, "unmatched  {}", shares(found.unmatched))
        })
    }
}

fn picture(found: &Explanation) -> Result<RgbaImage> {
    let options = ThumbnailOptions { size: SIDE, up: Some(Vector::y()), ..Default::default() };
    let views = [thumbnail(&found.painted[0], &options)?, thumbnail(&found.painted[1], &options)?];
    let pixel = |x: usize, y: usize| Rgba(views[x / SIDE][[y, x % SIDE]]);
    Ok(RgbaImage::from_fn(2 * SIDE as u32, SIDE as u32, |x, y| pixel(x as usize, y as usize)))
}

fn report(found: &Explanation, measure: &Similarity) -> Value {
    let elements = found.elements.iter().map(|element| {
        json!({ "colour": element.colour, "saliency": element.saliency, "distance": element.distance })
    });
    json!({
        "distance": found.distance,
        "embedded": found.embedded,
        "unmatched": found.unmatched,
        "elements": Value::from_iter(elements),
        "distance_weights": Value::from_iter(measure.distance_weights()),
        "saliency_weights": Value::from_iter(measure.saliency_weights()),
    })
}
