use std::{
    collections::HashMap,
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use shapeprint_retrieval::{DuplicateOptions, Duplicates, Index, Likeness, Pair, Tolerance};

use crate::console::{self, count, printable};

/// The lists of pairs that are alike but not in one group: their keys in JSON, and their headings.
const KINDS: [(&str, &str); 4] = [
    ("mirrored", "Mirror images"),
    ("rescaled", "Same shape in another size"),
    ("recoloured", "Same shape in other colours"),
    ("borderline", "Within tolerance of each other, but not of a whole group"),
];

/// Find indexed files that hold the same shape, in any format, position or triangulation
///
/// Each pair is verified by aligning the files as they are now. Only shapes of one size, handedness
/// and colour are grouped; the others are listed apart. No file is changed.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shapeprint duplicates models.index")]
pub struct FindDuplicates {
    /// The index file
    index: PathBuf,
    /// Accept any deviation up to this share of the radius, such as 0.02 [default: what rounding
    /// and triangulation explain, at most 0.01]
    #[arg(long, value_name = "SHARE", value_parser = tolerance)]
    tolerance: Option<Tolerance>,
    /// Print the groups and the pairs as JSON
    #[arg(long)]
    json: bool,
}

fn tolerance(text: &str) -> Result<Tolerance> {
    Ok(Tolerance::fixed(text.parse()?)?)
}

impl FindDuplicates {
    pub fn run(self) -> Result<()> {
        let index = Index::open(&self.index)?;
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
            console::note(format_args!("skipped {}", file.message));
        }
        let name = self.index.display();
        let was_any_read = found.skipped.len() < index.entries()?.len();
        ensure!(
            was_any_read,
            "{name}: none of its files can be read; index them where they are now"
        );
        let files = count(found.groups.iter().map(Vec::len).sum(), "file");
        let groups = count(found.groups.len(), "group");
        console::note(format_args!("{name}: {files} in {groups} of duplicates"));
        if self.json {
            console::print_json(&as_json(&found))
        } else {
            console::print(|out| write_text(out, &found))
        }
    }
}

/// The related pairs under one of [`KINDS`]: the first that applies.
fn related(found: &Duplicates, kind: usize) -> impl Iterator<Item = &Pair> {
    found.related.iter().filter(move |Pair { likeness, .. }| {
        let applies =
            [likeness.is_mirrored(), likeness.scale() != 1.0, likeness.is_recoloured, true];
        applies.iter().position(|&applies| applies) == Some(kind)
    })
}

pub fn as_json(found: &Duplicates) -> Value {
    let pair = |Pair { names, likeness, .. }: &Pair| {
        json!({
            "names": names,
            "deviation": likeness.deviation,
            "tolerance": likeness.tolerance,
            "radius": likeness.radius,
            "scale": likeness.scale(),
            "mirrored": likeness.is_mirrored(),
            "recoloured": likeness.is_recoloured,
        })
    };
    let skipped = found.skipped.iter();
    let skipped =
        skipped.map(|file| json!({ "path": file.path.to_string_lossy(), "message": file.message }));
    let mut all = json!({
        "groups": found.groups,
        "pairs": found.pairs.iter().map(pair).collect::<Value>(),
        "links": found.links,
        "skipped": skipped.collect::<Value>(),
    });
    for (kind, (key, _)) in KINDS.iter().enumerate() {
        all[key] = related(found, kind).map(pair).collect();
    }
    all
}

fn write_text(out: &mut dyn Write, found: &Duplicates) -> io::Result<()> {
    let evidence: HashMap<_, _> = found.pairs.iter().map(|p| (&p.names[1], &p.likeness)).collect();
    let member = |name: &String| match evidence.get(name) {
        Some(likeness) => (true, format!("{}  ({})", printable(name), describe(likeness))),
        None => (false, printable(name)),
    };
    let group = |names: &Vec<String>| {
        let mut lines: Vec<_> = names.iter().map(member).collect();
        lines.sort_by_key(|(is_follower, _)| *is_follower);
        ("Same shape", lines.into_iter().map(|(_, line)| line).collect())
    };
    let mut sections: Vec<(&str, Vec<String>)> = found.groups.iter().map(group).collect();
    let pair = |Pair { names, likeness, .. }: &Pair| {
        format!("{}  ({})", printable(&names.join("  and  ")), describe(likeness))
    };
    for (kind, (_, heading)) in KINDS.iter().enumerate() {
        sections.push((heading, related(found, kind).map(pair).collect()));
    }
    let links = found.links.iter().map(|names| printable(&names.join("  and  ")));
    sections.push(("One file under several names, not duplicates", links.collect()));
    for (heading, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
        writeln!(out, "{heading}:\n  {}\n", lines.join("\n  "))?;
    }
    Ok(())
}

fn describe(likeness: &Likeness) -> String {
    let (deviation, scale) = (likeness.deviation, likeness.scale());
    let percent = 100.0 * deviation / likeness.radius;
    let mut text = format!("deviation {deviation:.1e}, {percent:.3}% of the radius");
    if scale != 1.0 {
        let decimals = (4.0 - scale.log10().floor()).max(0.0) as usize;
        text += &format!("; {scale:.decimals$} times as large");
    }
    text + if likeness.is_recoloured { "; colours differ" } else { "" }
}
