use std::{io, path::PathBuf};

use anyhow::{Result, ensure};
use indicatif::ProgressIterator;
use ndarray::{Axis, aview1};
use rayon::prelude::*;
use shapeprint_eval::{Labels, write_matrix, write_matrix_table};
use shapeprint_retrieval::{Index, Searcher};

use crate::{Usage, choices::Rerank, console, inputs, numpy, output::Output};

/// Rows computed at once: enough for every thread, and far from the whole of a large matrix.
const ROWS_AT_ONCE: usize = 64;

/// Write the distance between every two shapes of an index; smaller is closer
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint distances models.index -o distances.npy
  shapeprint distances psb.index --labels test.cla -o test.matrix")]
pub struct Distances {
    /// The index file
    index: PathBuf,
    /// F.npy or F.csv in the order of list, or F.matrix in the order of the labels
    #[arg(short, long, value_name = "F")]
    output: PathBuf,
    /// The shapes of a .matrix and their order [default: the labels given to index]
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Which of the index's methods to use; A+B fuses two [default: the one last given to index]
    #[arg(long)]
    method: Option<String>,
    /// How to re-rank
    #[arg(long, value_enum, value_name = "HOW", default_value_t = Rerank::None)]
    rerank: Rerank,
}

impl Distances {
    pub fn run(self) -> Result<()> {
        let sources = [Some(&*self.index), self.labels.as_deref()].into_iter().flatten();
        let output = Output::new(&self.output, &["npy", "csv", "matrix"], sources)?;
        let in_label_order = output.extension == "matrix";
        let misplaced = || Usage("--labels orders a .matrix; other files follow list".into());
        ensure!(in_label_order || self.labels.is_none(), misplaced());
        let searcher = inputs::searcher(&mut Index::open(&self.index)?, self.method.as_deref())?;
        let entries = searcher.entries();
        let mut shapes = if in_label_order {
            self.label_order(&searcher)?
        } else {
            (0..entries.len()).collect()
        };
        let is_taken = |&shape: &usize| searcher.takes(entries[shape].kind);
        if let others @ 1.. = shapes.iter().filter(|shape| !is_taken(shape)).count() {
            // Without names, the other formats must keep every row in its place.
            let fate = if output.extension == "csv" {
                shapes.retain(is_taken);
                "left out"
            } else {
                "infinitely far from all"
            };
            let (others, method) = (console::count(others, "shape"), searcher.name());
            console::warn(format_args!("{others} of a kind that {method} does not take: {fate}"));
        }
        ensure!(!shapes.is_empty(), "{}: has no shape to compare", self.index.display());

        let ranker = searcher.ranker(self.rerank.into());
        let row = |&from: &usize| -> io::Result<Vec<f32>> {
            let all = ranker.distances(from).map_err(io::Error::other)?;
            Ok(shapes.iter().map(|&to| all[to]).collect())
        };
        let blocks = shapes.chunks(ROWS_AT_ONCE);
        let rows = blocks.flat_map(|block| block.par_iter().map(row).collect::<Vec<_>>());
        let rows = rows.progress_with(console::progress_bar("comparing", shapes.len()));
        output.write(|out| {
            let mut outcome = Ok(());
            let mut rows = rows.map_while(|row| row.map_err(|cause| outcome = Err(cause)).ok());
            let written = match output.extension {
                "npy" => numpy::write_npy(out, &[shapes.len(); 2], rows.flatten()),
                "csv" => {
                    let names: Vec<_> = shapes.iter().map(|&shape| &*entries[shape].name).collect();
                    write_matrix_table(out, &names, rows)
                }
                _ => rows
                    .try_for_each(|row| write_matrix(&mut *out, aview1(&row).insert_axis(Axis(0)))),
            };
            outcome.and(written)
        })
    }

    fn label_order(&self, searcher: &Searcher) -> Result<Vec<usize>> {
        let Some(file) = &self.labels else {
            let needed = || Usage("a .matrix needs --labels, since the index holds none".into());
            return Ok(searcher.stored_labels().ok_or_else(needed)?.shapes().into());
        };
        let labels = Labels::read(file)?;
        let truth = inputs::matched(searcher.match_labels(&labels), file)?;
        // The file has no names in it, so one row too few would shift all that follow.
        let complete = truth.shapes().len() == labels.entries().len();
        ensure!(complete, "{}: a .matrix needs a shape for every label", file.display());
        Ok(truth.shapes().into())
    }
}
