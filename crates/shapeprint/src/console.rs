//! Results on standard output; messages and progress on standard error.

use std::{
    fmt::Display,
    io::{self, BufWriter, Write},
    time::Duration,
};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

/// Whoever read standard output has seen enough, as `head` does. That is no failure.
#[derive(Debug, thiserror::Error)]
#[error("standard output is closed")]
pub struct ClosedPipe;

pub fn print(results: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match results(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(ClosedPipe.into()),
        outcome => outcome.context("standard output"),
    }
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(|out| {
        serde_json::to_writer_pretty(&mut *out, value)?;
        writeln!(out)
    })
}

/// One line on standard error.
pub fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&message.to_string()));
}

pub fn warn(message: impl Display) {
    note(format_args!("warning: {message}"));
}

/// Reports what a batch leaves out. `fault` starts with the file.
pub fn skip(fault: impl Display) {
    note(format_args!("skipped {fault:#}"));
}

/// Keeps a file's name or a label from steering the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// "1 shape", "2 shapes".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Drawn only on a terminal, and erased when dropped.
pub fn progress_bar(message: &'static str, length: usize) -> ProgressBar {
    let template = "{msg} [{wide_bar}] {pos}/{len}, {eta} left";
    styled(ProgressBar::new(length as u64), template).with_message(message)
}

/// Makes a progress bar count a file's megabytes.
pub fn show_download(bar: &ProgressBar, file: &str, received: u64, size: u64) {
    bar.set_message(format!("downloading {file}, MB"));
    bar.set_length(size.div_ceil(1_000_000));
    bar.set_position(received / 1_000_000);
}

/// For work that cannot say how far it has come.
pub fn spinner(message: &'static str) -> ProgressBar {
    styled(ProgressBar::new_spinner(), "{spinner} {msg}, {elapsed}").with_message(message)
}

fn styled(bar: ProgressBar, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are fixed");
    let bar = bar.with_style(style.progress_chars("=> ")).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar
}

/// The first column is set to the left, and the others to the right.
pub fn print_table(rows: &[Vec<String>]) -> Result<()> {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<_> = (0..rows[0].len()).filter_map(width).collect();
    print(|out| {
        rows.iter().try_for_each(|row| {
            let cells = row.iter().zip(&widths).skip(1);
            let cells = cells.map(|(cell, width)| format!("  {cell:>0$}", *width.max(&5)));
            writeln!(out, "{:1$}{2}", row[0], widths[0], cells.collect::<String>())
        })
    })
}
