use std::{
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde_json::json;
use shapeprint_eval::{Evaluation, precision_recall_svg};
use shapeprint_retrieval::{Hit, Index, Searcher, methods};
use shapeprint_samples::{CollectionOptions, Sample, collection};

use super::{eval, serve::Serve};
use crate::{
    console, html,
    json::evaluation_json,
    output::{Output, create_folder},
    progress::update,
    results::Found,
};

const POSES: usize = 8;
/// Individuals differ this much, so that the search is not trivial.
const VARIATION: f64 = 0.2;
/// The method that the plot shows for comparison.
const BASELINE: &str = "shapedna";

/// Generate posed creatures, index and search them, and write a report with pictures
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shapeprint demo -o creatures")]
pub struct Demo {
    /// The folder for the shapes, the index and the report
    #[arg(short, long, value_name = "DIR", default_value = "shapeprint-demo")]
    output: PathBuf,
    /// Then open the index to a web browser, as serve does
    #[arg(long, conflicts_with = "json")]
    serve: bool,
    /// The port for --serve
    #[arg(long, requires = "serve", value_name = "N")]
    port: Option<u16>,
    /// Print the scores and the paths as JSON
    #[arg(long)]
    json: bool,
}

impl Demo {
    pub fn run(self) -> Result<()> {
        let [shapes, index_path, report_path] =
            ["shapes", "demo.index", "report.html"].map(|name| self.output.join(name));
        create_folder(&shapes)?;
        let report = Output::new(&report_path, &["html"], [])?;

        let spinner = console::spinner("generating creatures");
        let options =
            CollectionOptions { poses: POSES, variation: VARIATION, ..Default::default() };
        let samples = collection(&options)?;
        samples.par_iter().try_for_each(|sample| save(sample, &shapes))?;
        drop(spinner);
        console::note(format_args!("generated {} shapes in {}", samples.len(), shapes.display()));

        let (mut index, paths) = (Index::open_or_create(&index_path)?, [shapes.clone()]);
        update(&mut index, &paths, methods::named(BASELINE))?;
        let started = Instant::now();
        update(&mut index, &paths, methods::named(methods::DEFAULT))?;
        console::note(format_args!("indexed them in {:.2} s", started.elapsed().as_secs_f64()));

        let searcher = index.searcher(None)?;
        let evaluation = eval::score_index(&searcher, &searcher.folder_labels())?;
        report.write_text(&page(&index, &searcher, &samples, &evaluation)?)?;

        if self.json {
            return console::print_json(&json!({
                "shapes": shapes.to_string_lossy(),
                "index": index_path.to_string_lossy(),
                "report": report_path.to_string_lossy(),
                "scores": evaluation_json(&evaluation),
            }));
        }
        console::print_table(&eval::table(&evaluation)[..eval::AVERAGE_ROWS])?;
        console::note(format_args!("report: {}", report_path.display()));
        let (index, query) = (index_path.display(), file_name(&samples[0]));
        console::note(format_args!("next:   shapeprint search {index} {query}"));
        if self.serve { Serve::on_loopback(index_path, self.port).run() } else { Ok(()) }
    }
}

fn file_name(sample: &Sample) -> String {
    format!("{}.ply", sample.name)
}

/// Writes a sample, unless an earlier run did. Any other file in its place is the user's.
fn save(sample: &Sample, folder: &Path) -> Result<()> {
    let path = folder.join(file_name(sample));
    if path.exists() {
        let is_ours = shapeprint_mesh_io::read(&path).is_ok_and(|shape| shape == sample.mesh);
        ensure!(is_ours, "{}: holds another shape; choose a new folder with -o", path.display());
        return Ok(());
    }
    create_folder(path.parent().unwrap_or(folder))?;
    Ok(shapeprint_mesh_io::write(path, &sample.mesh)?)
}

fn page(
    index: &Index,
    searcher: &Searcher,
    samples: &[Sample],
    evaluation: &Evaluation,
) -> Result<String> {
    let _spinner = console::spinner("drawing");
    let mut rankings = String::new();
    for class in samples.chunk_by(|a, b| a.class == b.class) {
        let query = file_name(&class[0]);
        let mut hits = searcher.search_name(&query, POSES)?.split_off(1);
        hits.iter_mut().for_each(|hit| hit.rank -= 1);
        let is_other = |hit: &Hit| class.iter().all(|sample| file_name(sample) != hit.name);
        let found =
            Vec::from_iter(hits.into_iter().map(|hit| Found { hit, size: None, mirrored: None }));
        rankings +=
            &html::ranking(index, (&query, Some((&class[0].mesh).into())), &found, is_other)?;
    }
    let method = &searcher.stamp().name;
    let table = html::table(&eval::table(evaluation));
    let baseline = index.searcher(Some(BASELINE))?;
    let baseline = eval::score_index(&baseline, &baseline.folder_labels())?.micro.curve;
    let plot = precision_recall_svg(&[(method, &evaluation.micro.curve), (BASELINE, &baseline)]);
    let (shapes, method) = (samples.len(), html::escape(method));
    let body = format!(
        "<p>{shapes} generated creatures, {POSES} of each species. Each has its own proportions, \
         pose and triangles. The {method} method saw no names or labels.</p>
<h2>Searches</h2>
<p>Each row is a query, then the closest other shapes with their rank and distance. A dashed frame \
         marks another species.</p>
{rankings}<h2>Scores</h2>
<p>Every shape is a query against the rest. Scores are percentages: nearest neighbour, first and \
         second tier, E-measure, discounted cumulative gain, mean average precision and normalised \
         gain. Micro is the mean over queries, and macro over species. E looks at 32 results, so \
         classes this small keep it far below 100. The plot adds the simpler {BASELINE} method.</p>
<div class=\"scores\">\n{table}{plot}</div>\n"
    );
    Ok(html::page("Finding shapes in any pose", &body))
}
