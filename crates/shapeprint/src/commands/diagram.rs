use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use ndarray::{Array2, ArrayD, Axis};
use serde_json::json;
use shapeprint_eval::NumberTable;
use shapeprint_persistence::{
    Error, ImageOptions, LandscapeOptions, MatchingOptions, Norm, WassersteinOptions, bottleneck,
    hausdorff, image, landscapes, matching_distance, wasserstein, without_infinite,
};

use super::persistence::subject::{self, Function, Subject};
use crate::{Usage, console, json::number, numpy, output::Output};

/// Compare persistence diagrams or spaces, or turn a diagram into a vector
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shapeprint diagram compare a.npy b.npy")]
pub struct Diagrams {
    #[command(subcommand)]
    job: Job,
}

#[derive(clap::Subcommand)]
enum Job {
    Compare(Compare),
    Spaces(Spaces),
    /// Sample the persistence landscapes of a diagram, a row for each layer
    #[command(allow_negative_numbers = true)]
    #[command(after_help = "Example:
  shapeprint diagram landscapes a.npy --range 0 1 -o landscapes.npy")]
    Landscapes {
        #[command(flatten)]
        files: VectorFiles,
        /// The first and last level; use the same for diagrams that are to be compared
        #[arg(long, num_args = 2, value_names = ["LOW", "HIGH"], required = true)]
        range: Vec<f64>,
        /// How many levels
        #[arg(long, value_name = "N", default_value_t = LandscapeOptions::default().samples)]
        samples: usize,
        /// How many layers
        #[arg(long, value_name = "N", default_value_t = LandscapeOptions::default().layers)]
        layers: usize,
    },
    /// Compute the persistence image of a diagram, with lifetimes down and births across
    #[command(allow_negative_numbers = true)]
    #[command(after_help = "Example:
  shapeprint diagram image a.npy --births 0 1 --lifetimes 0 1 --drop-infinite -o image.npy")]
    Image {
        #[command(flatten)]
        files: VectorFiles,
        /// The births that it covers; use the same for diagrams that are to be compared
        #[arg(long, num_args = 2, value_names = ["LOW", "HIGH"], required = true)]
        births: Vec<f64>,
        /// The lifetimes that it covers
        #[arg(long, num_args = 2, value_names = ["LOW", "HIGH"], required = true)]
        lifetimes: Vec<f64>,
        /// Pixels along each side
        #[arg(long, value_name = "N", default_value_t = ImageOptions::default().size[0])]
        size: usize,
        /// The deviation of each point's Gaussian [default: the height of a pixel]
        #[arg(long, value_name = "S")]
        spread: Option<f64>,
    },
}

impl Diagrams {
    pub fn run(self) -> Result<()> {
        match self.job {
            Job::Compare(job) => job.run(),
            Job::Spaces(job) => job.run(),
            Job::Landscapes { files, range, samples, layers } => {
                let options = LandscapeOptions { range: ends(&range)?, samples, layers };
                files.convert(|points| landscapes(points, &options))
            }
            Job::Image { files, births, lifetimes, size, spread } => {
                let (births, lifetimes) = (ends(&births)?, ends(&lifetimes)?);
                let spread = spread.unwrap_or((lifetimes[1] - lifetimes[0]) / size.max(1) as f64);
                let options = ImageOptions { births, lifetimes, size: [size; 2], spread };
                files.convert(|points| image(points, &options))
            }
        }
    }
}

#[derive(clap::Args)]
struct VectorFiles {
    /// D.npy or D.csv with rows of birth and death
    diagram: PathBuf,
    /// Where to write the table
    #[arg(short, long, value_name = "F.npy")]
    output: PathBuf,
    /// Leave out the classes that never die
    #[arg(long)]
    drop_infinite: bool,
}

impl VectorFiles {
    fn convert(&self, job: impl Fn(&[[f64; 2]]) -> Result<Array2<f64>, Error>) -> Result<()> {
        let output = Output::new(&self.output, &["npy"], [&*self.diagram])?;
        let table = job(&read(&self.diagram, self.drop_infinite)?);
        let table = table.map_err(|fault| blame(fault, &[&self.diagram]))?;
        output.write(|out| numpy::write_npy(out, table.shape(), table.iter().copied()))
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Distance {
    /// The longest step of the best matching; exact
    Bottleneck,
    /// The total of the steps of the best matching
    Wasserstein,
    /// The longest step to a nearest point
    Hausdorff,
}

/// Print the distance between two diagrams
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shapeprint diagram compare a.npy b.npy --distance wasserstein")]
struct Compare {
    /// D.npy or D.csv with rows of birth and death
    first: PathBuf,
    /// Another
    second: PathBuf,
    /// Which distance
    #[arg(long, value_enum, default_value_t = Distance::Bottleneck)]
    distance: Distance,
    /// For wasserstein: the power of the steps, from 1 to 100 [default: 1]
    #[arg(long, value_name = "P")]
    order: Option<f64>,
    /// For wasserstein: the relative error allowed, from 1e-9 to 1 [default: 0.01]
    #[arg(long, value_name = "SHARE")]
    error: Option<f64>,
    /// For wasserstein: measure steps in a straight line, not by the larger coordinate
    #[arg(long)]
    euclidean: bool,
    /// Leave out the classes that never die
    #[arg(long)]
    drop_infinite: bool,
    /// Print the distance as JSON
    #[arg(long)]
    json: bool,
}

impl Compare {
    fn run(self) -> Result<()> {
        ensure!(
            self.distance == Distance::Wasserstein
                || self.order.or(self.error).is_none() && !self.euclidean,
            Usage("--order, --error and --euclidean are for --distance wasserstein".into())
        );
        let defaults = WassersteinOptions::default();
        let options = WassersteinOptions {
            order: self.order.unwrap_or(defaults.order),
            norm: if self.euclidean { Norm::Euclidean } else { Norm::Maximum },
            relative_error: self.error.unwrap_or(defaults.relative_error),
        };
        let first = read(&self.first, self.drop_infinite)?;
        let second = read(&self.second, self.drop_infinite)?;
        let distance = match self.distance {
            Distance::Bottleneck => bottleneck(&first, &second),
            Distance::Wasserstein => wasserstein(&first, &second, &options),
            Distance::Hausdorff => hausdorff(&first, &second),
        };
        let distance = distance.map_err(|fault| blame(fault, &[&self.first, &self.second]))?;
        if distance.is_infinite() {
            console::note("the infinite points do not match; --drop-infinite leaves them out");
        }
        if self.json {
            return console::print_json(&json!({ "distance": number(distance) }));
        }
        console::print(|out| writeln!(out, "{distance:?}"))
    }
}

/// Print bounds on the matching distance between two functions with several values at each vertex
#[derive(clap::Args)]
#[command(after_help = "Example:
  shapeprint diagram spaces cat.off cat-values.npy dog.off dog-values.npy")]
struct Spaces {
    /// A shape, or F.npy with edges or triangles
    first: PathBuf,
    /// F.npy with a row of 1 to 4 values for each of its vertices
    first_function: PathBuf,
    /// Another shape
    second: PathBuf,
    /// Its function
    second_function: PathBuf,
    /// The gap allowed between the bounds, as a share of the widest range of values
    #[arg(long, value_name = "SHARE", default_value_t = MatchingOptions::default().error)]
    error: f64,
    /// Stop short of that gap rather than try more slices
    #[arg(long, value_name = "N", default_value_t = MatchingOptions::default().most_slices)]
    most_slices: usize,
    /// Print the bounds as JSON
    #[arg(long)]
    json: bool,
}

impl Spaces {
    fn run(self) -> Result<()> {
        let first = Subject::read(&self.first, Function::parse(&self.first_function)?)?;
        let second = Subject::read(&self.second, Function::parse(&self.second_function)?)?;
        let options = MatchingOptions { error: self.error, most_slices: self.most_slices };
        let spinner = console::spinner("slicing");
        let [first, second] = [&first, &second].map(|one| (&one.complex, one.values.view()));
        let found = matching_distance(first, second, &options)
            .map_err(|fault| blame(fault, &[&self.first_function, &self.second_function]))?;
        drop(spinner);
        let (lower, upper) = (found.lower, found.upper);
        if !found.converged {
            console::warn("the bounds are wider than --error; raise --most-slices to narrow them");
        }
        if self.json {
            let (slices, converged) = (found.slices, found.converged);
            return console::print_json(&json!({
                "lower": number(lower), "upper": number(upper), "slices": slices, "converged": converged,
            }));
        }
        console::print(|out| writeln!(out, "from {lower:?} to {upper:?}"))
    }
}

fn read(path: &Path, drop_infinite: bool) -> Result<Vec<[f64; 2]>> {
    let table = if subject::is_text(path) { read_text(path)? } else { subject::array(path)? };
    let (name, shape) = (path.display(), table.shape());
    ensure!(
        matches!(shape, [_, 2] | [0]),
        "{name}: has shape {shape:?}, not rows of birth and death"
    );
    let values: Vec<f64> = table.into_iter().collect();
    if let Some(place) = values.iter().position(|value| value.is_nan()) {
        return Err(anyhow!("{name}: row {} holds NaN", place / 2));
    }
    let points = values.as_chunks().0;
    Ok(if drop_infinite { without_infinite(points) } else { points.to_vec() })
}

/// The columns headed birth and death, as `persistence` writes them, or else all.
fn read_text(path: &Path) -> Result<ArrayD<f64>> {
    let (name, table) = (path.display(), NumberTable::read(path)?);
    let dimension = table.column("dimension").or_else(|| table.column("dim"));
    if let Some(dimensions) = dimension.map(|place| table.values.column(place)) {
        let is_one = dimensions.iter().all(|&dimension| dimension == dimensions[0]);
        ensure!(is_one, "{name}: holds several dimensions; write one --dimension to a file");
    }
    if let Some((birth, death)) = table.column("birth").zip(table.column("death")) {
        return Ok(table.values.select(Axis(1), &[birth, death]).into_dyn());
    }
    ensure!(!table.values.is_empty(), "{name}: holds no numbers, and no header birth,death");
    let columns = table.values.ncols();
    ensure!(
        columns == 2,
        "{name}: has {}; give each a heading, with birth and death among them",
        console::count(columns, "column")
    );
    Ok(table.values.into_dyn())
}

fn ends(range: &[f64]) -> Result<[f64; 2]> {
    range.try_into().context(Usage("a range is given twice".into()))
}

/// A bad option is wrong usage. Anything else is the fault of the files.
fn blame(fault: Error, files: &[&PathBuf]) -> anyhow::Error {
    let names: Vec<_> = files.iter().map(|file| file.display().to_string()).collect();
    match fault {
        Error::BadOption { .. } => Usage(fault.to_string()).into(),
        Error::InfinitePoint { row } => {
            anyhow!("{}: row {row} is infinite; --drop-infinite leaves it out", names[0])
        }
        _ => anyhow::Error::new(fault).context(names.join(" and ")),
    }
}
