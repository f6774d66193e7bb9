//! The `match` command for two 2D outlines.

use std::{io::Write, path::Path};

use anyhow::Result;
use serde_json::json;
use shapeprint_contour::{Contour, Matching};

use crate::{
    console,
    outlines::{self, Sampling},
    output::Output,
};

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "For outlines")]
pub struct OutlineOptions {
    #[command(flatten)]
    sampling: Sampling,
    /// Never match to the target's mirror image
    #[arg(long, conflicts_with = "allow_mirror")]
    no_mirror: bool,
}

impl OutlineOptions {
    pub fn run(&self, files: [&Path; 2], output: Option<&Path>, as_json: bool) -> Result<()> {
        let output = Output::optional(output, &["svg", "csv", "txt"], files)?;
        let [source, target] = files.map(|file| self.sampling.contour(&outlines::read(file)?));
        let (source, target) = (source?, target?);
        let matching = match self.no_mirror {
            true => Matching::unmirrored(&source, &target)?,
            false => Matching::new(&source, &target)?,
        };
        if let Some(output) = output {
            write(&output, &source, &matching)?;
        }
        let (energy, mirrored) = (matching.energy(), matching.is_mirrored());
        if as_json {
            return console::print_json(&json!({ "energy": energy, "mirrored": mirrored }));
        }
        console::print(|out| {
            writeln!(
                out,
                "energy    {energy:.4}\nmirrored  {}",
                if mirrored { "yes" } else { "no" }
            )
        })
    }
}

fn write(output: &Output, source: &Contour, matching: &Matching) -> Result<()> {
    match output.extension {
        "svg" => output.write_text(&matching.to_svg()),
        "txt" => output.write(|out| {
            matching.point_map().iter().try_for_each(|point| writeln!(out, "{point}"))
        }),
        _ => output.write(|out| {
            writeln!(out, "source_x,source_y,target_x,target_y")?;
            let mut pairs = source.samples().iter().zip(matching.images());
            pairs.try_for_each(|([x, y], [u, v])| writeln!(out, "{x},{y},{u},{v}"))
        }),
    }
}
