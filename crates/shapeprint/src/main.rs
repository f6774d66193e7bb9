//! The `shapeprint` command line. Each command is one module; the algorithms are in the libraries.

mod batch;
mod choices;
mod collection;
mod commands;
mod console;
mod duplicates;
mod files;
mod hints;
mod html;
mod inputs;
mod json;
mod measurements;
mod names;
mod outlines;
mod output;
mod paint;
mod picture;
mod progress;
mod regions;
mod results;
mod sizes;
mod values;
mod web;

use std::{num::NonZeroU16, process::ExitCode};

use clap::Parser;
use shapeprint_tables::numpy;

use crate::{choices::at_least_one, commands::Command, console::ClosedPipe};

/// Find similar 3D shapes, in any pose.
#[derive(Parser)]
#[command(
    version,
    after_help = "Example:
  shapeprint index models/ -o models.index
  shapeprint search models.index query.stl"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    #[arg(value_parser = at_least_one::<NonZeroU16>)]
    threads: Option<NonZeroU16>,
}

/// A fault in the arguments that only shows once they are read together.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

/// By default glibc returns each shape's scratch memory to the system, and the next shape faults it
/// in again while the other threads wait.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn keep_freed_memory() {
    let settings =
        [(libc::M_MMAP_THRESHOLD, 32), (libc::M_TRIM_THRESHOLD, 128), (libc::M_TOP_PAD, 16)];
    for (setting, mebibytes) in settings {
        // SAFETY: these only tune the allocator, and no other thread is running yet.
        unsafe { libc::mallopt(setting, mebibytes << 20) };
    }
}

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    keep_freed_memory();
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.is::<ClosedPipe>() => ExitCode::SUCCESS,
        Err(error) => {
            console::note(format_args!("error: {error:#}"));
            if let Some(hint) = hints::after(&error) {
                console::note(format_args!("hint: {hint}"));
            }
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    }
}

fn run(Arguments { command, threads }: Arguments) -> anyhow::Result<()> {
    let threads = threads.map_or(0, |threads| threads.get().into());
    // The command runs inside the pool, so that N threads are all that ever work.
    rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?;
    command.run()
}
