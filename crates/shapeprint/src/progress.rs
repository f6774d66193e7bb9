//! Long work on an index, under a progress bar, and what is said of it afterwards.

use std::path::{Path, PathBuf};

use anyhow::Result;
use shapeprint_mesh_io::{Error as ReadError, Format};
use shapeprint_retrieval::{AnyMethod, Error, Index, Progress, Report, Searcher, UpdateOptions};

use crate::console::{self, count};

/// Updates an index under a progress bar, and reports bad files as they are met.
pub fn update(index: &mut Index, paths: &[PathBuf], method: Option<AnyMethod>) -> Result<Report> {
    update_with(index, paths, UpdateOptions { method, ..UpdateOptions::default() })
}

pub fn update_with(index: &mut Index, paths: &[PathBuf], options: UpdateOptions) -> Result<Report> {
    with_progress("looking for files", |progress| {
        index.update(paths, &UpdateOptions { progress: Some(progress), ..options })
    })
}

/// Runs `work` under a progress bar that starts with this message.
pub fn with_progress<T>(
    message: &'static str,
    work: impl FnOnce(&(dyn Fn(Progress) + Sync)) -> Result<T, Error>,
) -> Result<T> {
    let bar = console::progress_bar(message, 0);
    let begin = |message: String, length: usize| {
        bar.reset();
        bar.set_length(length as u64);
        bar.set_message(message);
    };
    let progress = |event: Progress| match event {
        Progress::Downloading(file, received, size) => {
            console::show_download(&bar, file, received, size)
        }
        Progress::Hashing(files) => begin("hashing".into(), files),
        Progress::Describing(method, shapes) => begin(format!("describing ({method})"), shapes),
        Progress::Linking(method, shapes) => begin(format!("linking ({method})"), shapes),
        Progress::Merging(indexes) => begin("merging".into(), indexes),
        Progress::Step | Progress::Linked => bar.inc(1),
        Progress::Skipped(file) => {
            bar.suspend(|| console::skip(&file.message));
        }
        _ => {}
    };
    Ok(work(&progress)?)
}

/// Adds to the index at `path` under a progress bar, and says what was done.
pub fn fill(
    path: &Path,
    message: &'static str,
    work: impl FnOnce(&mut Index, &(dyn Fn(Progress) + Sync)) -> Result<Report, Error>,
) -> Result<()> {
    let report =
        with_progress(message, |progress| Index::fill(path, |index| work(index, progress)))?;
    summarise(path, &report);
    Ok(())
}

/// Shows a bar only if something must be downloaded.
pub fn warm_up(searcher: &Searcher) -> Result<()> {
    let bar = std::cell::LazyCell::new(|| console::progress_bar("downloading", 0));
    Ok(searcher.warm_up(&|event| {
        if let Progress::Downloading(file, received, size) = event {
            console::show_download(&bar, file, received, size);
        }
    })?)
}

pub fn summarise(index: &Path, report: &Report) {
    let Report { added, changed, moved, missing, .. } = *report;
    let changes = [(added, "added"), (changed, "changed"), (moved, "moved"), (missing, "missing")];
    let changes = changes.iter().filter(|(number, _)| *number > 0);
    let changes: String = changes.map(|(number, what)| format!(", {number} {what}")).collect();
    let fitted: String = report.fitted.iter().map(|method| format!("; fitted {method}")).collect();
    let shapes = count(report.shapes, "shape");
    console::note(format_args!("{}: {shapes}{changes}{fitted}", index.display()));
    if !report.pending.is_empty() {
        console::note(format_args!("{} to describe", count(report.pending.len(), "file")));
    }

    if !report.without_colour.is_empty() {
        const NAMED: usize = 5;
        let files = &report.without_colour;
        let mut names: Vec<_> = files.iter().take(NAMED).map(|f| f.display().to_string()).collect();
        names.extend((files.len() > NAMED).then(|| "… (--json lists all)".into()));
        let (shapes, names) = (count(files.len(), "shape"), names.join(", "));
        console::warn(format_args!("{shapes} without colour, compared by geometry alone: {names}"));
    }
    if !report.skipped.is_empty() {
        console::note(format_args!("skipped {}", count(report.skipped.len(), "bad file")));
    }
    if !report.unsupported.is_empty() {
        let kinds = report.unsupported.iter().map(|(extension, files)| match extension.as_str() {
            "" => format!("{files} without extension"),
            _ => format!("{files} .{extension}"),
        });
        let files = count(report.unsupported.values().sum(), "unsupported file");
        console::note(format_args!("skipped {files}: {}", kinds.collect::<Vec<_>>().join(", ")));
        let mut refusals = report.unsupported.keys().map(|it| Format::require(format!("*.{it}")));
        if let Some(Err(advice)) =
            refusals.find(|it| matches!(it, Err(ReadError::NotTessellated { .. })))
        {
            console::note(format_args!("{advice}"));
        }
    }
}
