//! The hits of a search, with what is known of their size and handedness.

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};
use shapeprint_retrieval::{Error, Hit, Index, Measurements, RegionPair, Subject};

use crate::{console, sizes};

#[derive(Serialize)]
pub struct Found {
    #[serde(flatten)]
    pub hit: Hit,
    #[serde(flatten)]
    pub size: Option<Measurements>,
    /// Whether it is the query's mirror image.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mirrored: Option<bool>,
}

impl Found {
    /// Without a `subject`, no hit is a mirror image or its opposite.
    pub fn all(
        index: &Index,
        subject: Option<Subject>,
        hits: Vec<Hit>,
    ) -> Result<Vec<Self>, Error> {
        let mirrored = subject.map(|subject| index.mirror_images(subject, &hits)).transpose()?;
        let sizes = index.sizes_of(&hits)?;
        let found = |(number, hit): (usize, Hit)| {
            let size = sizes[number];
            let mirrored = size.and(mirrored.as_ref()).map(|flags| flags[number]);
            Self { hit, size, mirrored }
        };
        Ok(hits.into_iter().enumerate().map(found).collect())
    }

    /// Short phrases, which hold no markup.
    pub fn remarks(&self) -> Vec<String> {
        let mirrored = (self.mirrored == Some(true)).then(|| "mirror image".into());
        self.size.iter().flat_map(sizes::phrases).chain(mirrored).collect()
    }

    /// Its JSON, with one more key.
    pub fn json_with(&self, key: &str, value: Value) -> Value {
        let mut object = json!(self);
        object[key] = value;
        object
    }

    /// The markup under its picture.
    pub fn caption(&self) -> String {
        let place = format!("#{} at {:.3}", self.hit.rank, self.hit.distance);
        [vec![place], self.remarks()].concat().join("<br>")
    }
}

pub fn print(found: &[Found], as_json: bool) -> Result<()> {
    if found.is_empty() {
        console::note(format_args!("nothing was found"));
    }
    if as_json {
        return console::print_json(&found);
    }
    console::print(|out| {
        found.iter().try_for_each(|found @ Found { hit, .. }| {
            let (name, remarks) = (console::printable(&hit.name), found.remarks().join(", "));
            let remarks = if remarks.is_empty() { remarks } else { format!("  ({remarks})") };
            writeln!(out, "{:>4}  {:>10.6}  {name}{remarks}", hit.rank, hit.distance)
        })
    })
}

pub fn with_regions(hits: &[Found], matches: &[Vec<RegionPair>]) -> Vec<Value> {
    hits.iter().zip(matches).map(|(hit, pairs)| hit.json_with("regions", json!(pairs))).collect()
}
