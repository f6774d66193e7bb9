pub mod subject;

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use shapeprint_persistence::{Diagram, Sweep, diagram_svg};
use subject::{Function, Subject};

use crate::{Usage, console, json::number, numpy, output::Output};

/// Compute the persistence diagram of a function on a shape, a graph or a grid
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint persistence cortex.ply --function thickness.npy -o diagram.npy
  shapeprint persistence hand.off --function height --dimension 0,1,2 --plot hand.svg
  shapeprint persistence edges.npy --function values.npy
  shapeprint persistence image.npy --superlevel")]
pub struct Persistence {
    /// A mesh or point cloud; F.npy with a row of vertex numbers for each edge or triangle; or,
    /// without --function, F.npy with a grid of values
    input: PathBuf,
    /// F.npy, F.csv or F.txt with a value for each vertex, or one of height (z), x, y, z, radius,
    /// geodesic, lightness and hybrid
    #[arg(long, value_name = "F")]
    function: Option<PathBuf>,
    /// For hybrid: how far it is from black to white, on a shape of area 1 [default: 4]
    #[arg(long, value_name = "W")]
    colour_weight: Option<f64>,
    /// Sweep downward from the maxima; a class that never dies then has a death of -inf
    #[arg(long)]
    superlevel: bool,
    /// 0 for components, 1 for loops, 2 for voids
    #[arg(long, value_name = "D,...", default_value = "0", value_delimiter = ',')]
    #[arg(value_parser = clap::value_parser!(u8).range(..=2))]
    dimension: Vec<u8>,
    /// D.npy for rows of birth and death, or D.csv for those with dimensions and vertices
    #[arg(short, long, value_name = "D")]
    output: Option<PathBuf>,
    /// Draw the diagram
    #[arg(long, value_name = "F.svg")]
    plot: Option<PathBuf>,
    /// Print the classes as JSON
    #[arg(long)]
    json: bool,
}

impl Persistence {
    pub fn run(self) -> Result<()> {
        let inputs = || [&*self.input].into_iter().chain(self.function.as_deref());
        let output = Output::optional(self.output.as_deref(), &["npy", "csv"], inputs())?;
        let plot = Output::optional(self.plot.as_deref(), &["svg"], inputs())?;
        let dimensions: Vec<usize> =
            (0..3).filter(|d| self.dimension.contains(&(*d as u8))).collect();
        ensure!(
            dimensions.len() == 1 || output.as_ref().is_none_or(|output| output.extension != "npy"),
            Usage("a .npy file holds one --dimension; a .csv file holds several".into())
        );
        let diagrams = self.diagrams(&dimensions)?;

        if let Some(plot) = &plot {
            let drawn: Vec<_> = diagrams.iter().map(|(d, found)| (*d, &found.points[..])).collect();
            plot.write_text(&diagram_svg(&drawn)?)?;
        }
        match &output {
            Some(output) if output.extension == "npy" => output.write(|out| {
                let points = &diagrams[0].1.points;
                numpy::write_npy(out, &[points.len(), 2], points.iter().flatten().copied())
            })?,
            Some(output) => output.write(|out| write_table(out, &diagrams))?,
            None if self.json || plot.is_some() => {}
            None => console::print(|out| write_table(out, &diagrams))?,
        }
        if !self.json {
            return Ok(());
        }
        let class = |(dimension, [birth, death], (birth_vertex, death_vertex)): Class| {
            json!({
                "dimension": dimension, "birth": number(birth), "death": number(death),
                "birth_vertex": birth_vertex, "death_vertex": death_vertex,
            })
        };
        console::print_json(&classes(&diagrams).map(class).collect::<Vec<_>>())
    }

    fn diagrams(&self, dimensions: &[usize]) -> Result<Vec<(usize, Diagram)>> {
        let function = self.function.as_deref().map(Function::parse).transpose()?;
        let subject = match (function, self.colour_weight) {
            (Some(Function::Hybrid(_)), Some(weight)) => {
                Subject::read(&self.input, Function::Hybrid(weight))?
            }
            (_, Some(_)) => {
                return Err(Usage("--colour-weight is for --function hybrid".into()).into());
            }
            (Some(function), None) => Subject::read(&self.input, function)?,
            (None, None) => Subject::grid(&self.input)?,
        };
        let source = || match &self.function {
            Some(function) => format!("{} on {}", function.display(), self.input.display()),
            None => self.input.display().to_string(),
        };
        let columns = subject.values.ncols();
        let is_text = self.function.as_deref().is_some_and(subject::is_text);
        let hint =
            if is_text && columns == 2 { "; write any decimal commas as points" } else { "" };
        ensure!(columns == 1, "{}: {columns} values for each vertex, not 1{hint}", source());
        let values = subject.values.column(0).to_vec();
        let sweep = if self.superlevel { Sweep::Superlevel } else { Sweep::Sublevel };
        let found = match dimensions {
            [0] => subject.complex.diagram(&values, sweep).map(|diagram| vec![diagram]),
            _ => subject.complex.diagrams(&values, sweep).map(Vec::from),
        };
        let found = found.with_context(source)?.into_iter().enumerate();
        let wanted = found.filter(|(dimension, _)| dimensions.contains(dimension));
        Ok(wanted.map(|(dimension, diagram)| (dimension, subject.renumbered(diagram))).collect())
    }
}

type Class = (usize, [f64; 2], (u32, Option<u32>));

fn classes(diagrams: &[(usize, Diagram)]) -> impl Iterator<Item = Class> {
    diagrams.iter().flat_map(|(dimension, Diagram { points, vertices })| {
        points.iter().zip(vertices).map(|(point, vertices)| (*dimension, *point, *vertices))
    })
}

fn write_table(out: &mut dyn Write, diagrams: &[(usize, Diagram)]) -> io::Result<()> {
    writeln!(out, "dimension,birth,death,birth_vertex,death_vertex")?;
    classes(diagrams).try_for_each(|(dimension, [birth, death], (first, last))| {
        let last = last.map_or(String::new(), |vertex| vertex.to_string());
        writeln!(out, "{dimension},{birth:?},{death:?},{first},{last}")
    })
}
