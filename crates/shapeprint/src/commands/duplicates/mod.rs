mod report;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use shapeprint_retrieval::{DuplicateOptions, Index, Kind, SizeTolerance, Tolerance};

use crate::{
    console::{self, count},
    duplicates::{as_json, sets, write_text},
    output::Output,
};

/// Find indexed files that hold the same shape, in any format, position or triangulation
///
/// Each pair is verified by aligning the files as they are now. Only shapes of one size, handedness
/// and colour are grouped; the others are listed apart. No file is changed.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  shapeprint duplicates models.index --html duplicates.html --csv duplicates.csv"
)]
pub struct FindDuplicates {
    /// The index file
    index: PathBuf,
    /// Accept any deviation up to this share of the radius, such as 2% or 0.02 [default: what
    /// rounding and triangulation explain, at most 0.01]
    #[arg(long, value_name = "SHARE", value_parser = tolerance)]
    tolerance: Option<Tolerance>,
    /// Also write a page that shows each group side by side
    #[arg(long, value_name = "F.html")]
    html: Option<PathBuf>,
    /// Also write a table with a row for each file of each group
    #[arg(long, value_name = "F.csv")]
    csv: Option<PathBuf>,
    /// Print the groups and the pairs as JSON
    #[arg(long)]
    json: bool,
}

fn tolerance(text: &str) -> Result<Tolerance> {
    let Ok(SizeTolerance::Share(share)) = text.parse() else {
        bail!("must be a share of the radius up to 0.05, such as 2% or 0.02");
    };
    Ok(Tolerance::fixed(share)?)
}

impl FindDuplicates {
    pub fn run(self) -> Result<()> {
        let page = Output::optional(self.html.as_deref(), &["html", "htm"], [&*self.index])?;
        let table = Output::optional(self.csv.as_deref(), &["csv"], [&*self.index])?;
        let index = Index::open(&self.index)?;
        let entries = index.entries()?;
        table.iter().try_for_each(|table| table.spare(entries.iter().map(|entry| &*entry.path)))?;
        let bar = console::progress_bar("reading and aligning", 0);
        let progress = |done: usize, total: usize| {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        };
        let tolerance = self.tolerance.unwrap_or_default();
        let found = index.duplicates(&DuplicateOptions { tolerance, progress: Some(&progress) })?;
        drop(bar);

        found.warnings.iter().for_each(console::warn);
        for file in &found.skipped {
            console::skip(&file.message);
        }
        let name = self.index.display();
        let surfaces = entries.iter().filter(|entry| entry.kind == Kind::Surface).count();
        if surfaces < entries.len() {
            let others = count(entries.len() - surfaces, "file");
            console::note(format_args!(
                "{others} left out: pictures and outlines are not compared"
            ));
        }
        let compared = surfaces.saturating_sub(found.skipped.len());
        ensure!(
            compared > 0,
            "{name}: none of its shapes can be read; index them where they are now"
        );
        let files = count(found.groups.iter().map(Vec::len).sum(), "file");
        let groups = count(found.groups.len(), "group");
        let summary = match found.groups.is_empty() {
            true => format!("0 duplicates among {}", count(compared, "file")),
            false => format!("{files} in {groups} of duplicates"),
        };
        console::note(format_args!("{name}: {summary}"));
        let sets = sets(&found);
        if page.is_some() || table.is_some() {
            let _spinner = console::spinner("writing");
            let report = report::Report::new(&sets, &entries, page.is_some());
            let title = format!("Duplicates in {name}");
            page.iter().try_for_each(|page| page.write_text(&report.page(&title, &summary)))?;
            table.iter().try_for_each(|table| table.write(|out| report.write_table(out)))?;
        }
        if self.json {
            console::print_json(&as_json(&found))
        } else {
            console::print(|out| write_text(out, &sets))
        }
    }
}
