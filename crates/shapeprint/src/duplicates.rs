//! The duplicates that were found, as numbered sets of files, and as text and JSON.

use std::{
    collections::HashMap,
    io::{self, Write},
};

use serde_json::{Value, json};
use shapeprint_retrieval::{Duplicates, Likeness, Pair};

use crate::{console::printable, json::skipped_json};

/// How the files of a set are alike: its key in JSON and CSV, and its heading.
pub type Relation = (&'static str, &'static str);

const SAME: Relation = ("duplicate", "Same shape");
const LINKED: Relation = ("link", "One file under several names, not duplicates");
/// Of pairs that are alike but not in one group.
const APART: [Relation; 4] = [
    ("mirrored", "Mirror images"),
    ("rescaled", "Same shape in another size"),
    ("recoloured", "Same shape in other colours"),
    ("borderline", "Within tolerance of each other, but not of a whole group"),
];

pub struct Set<'a> {
    pub relation: Relation,
    /// Each name, and how it compares with the first.
    pub members: Vec<(&'a str, Option<&'a Likeness>)>,
}

/// The groups, then the pairs that are listed apart, then the links.
pub fn sets(found: &Duplicates) -> Vec<Set<'_>> {
    let evidence: HashMap<_, _> = found.pairs.iter().map(|p| (&p.names[1], &p.likeness)).collect();
    let groups = found.groups.iter().map(|names| {
        let mut members =
            Vec::from_iter(names.iter().map(|name| (&**name, evidence.get(name).copied())));
        members.sort_by_key(|(_, likeness)| likeness.is_some());
        Set { relation: SAME, members }
    });
    let pairs = APART.into_iter().flat_map(|relation| {
        related(found, relation).map(move |Pair { names: [first, second], likeness, .. }| Set {
            relation,
            members: vec![(first, None), (second, Some(likeness))],
        })
    });
    let links = found.links.iter().map(|names| Set {
        relation: LINKED,
        members: names.iter().map(|name| (&**name, None)).collect(),
    });
    groups.chain(pairs).chain(links).collect()
}

/// A pair comes under the first of [`APART`] that applies.
fn related(found: &Duplicates, relation: Relation) -> impl Iterator<Item = &Pair> {
    found.related.iter().filter(move |Pair { likeness, .. }| {
        let applies =
            [likeness.is_mirrored(), likeness.scale() != 1.0, likeness.is_recoloured, true];
        applies.iter().position(|&applies| applies).map(|kind| APART[kind]) == Some(relation)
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
    let mut all = json!({
        "groups": found.groups,
        "pairs": found.pairs.iter().map(pair).collect::<Value>(),
        "links": found.links,
        "skipped": skipped_json(&found.skipped),
    });
    for relation in APART {
        all[relation.0] = related(found, relation).map(pair).collect();
    }
    all
}

pub fn write_text(out: &mut dyn Write, sets: &[Set]) -> io::Result<()> {
    let member = |(name, likeness): &(&str, Option<&Likeness>)| match likeness {
        Some(likeness) => format!("{}  ({})", printable(name), describe(likeness)),
        None => printable(name),
    };
    for section in sets.chunk_by(|a, b| a.relation == b.relation && a.relation != SAME) {
        let (_, heading) = section[0].relation;
        writeln!(out, "{heading}:")?;
        for Set { relation, members } in section {
            let separator = if *relation == SAME { "\n  " } else { "  and  " };
            writeln!(out, "  {}", Vec::from_iter(members.iter().map(member)).join(separator))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

pub fn describe(likeness: &Likeness) -> String {
    let (deviation, scale) = (likeness.deviation, likeness.scale());
    let percent = 100.0 * deviation / likeness.radius;
    let mut text = format!("deviation {deviation:.1e}, {percent:.3}% of the radius");
    if scale != 1.0 {
        let decimals = (4.0 - scale.log10().floor()).max(0.0) as usize;
        text += &format!("; {scale:.decimals$} times as large");
    }
    text + if likeness.is_recoloured { "; colours differ" } else { "" }
}
