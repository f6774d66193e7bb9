//! The sets of files side by side, as a page and as a table.

use std::{
    collections::HashMap,
    io::{self, Write},
    path::Path,
};

use anyhow::Result;
use rayon::prelude::*;
use shapeprint_eval::{Cell, TableWriter};
use shapeprint_mesh_io::{ReadOptions, file_on_disk, read_bytes, read_file};
use shapeprint_retrieval::{Entry, Likeness, Measurements};

use crate::{
    console,
    duplicates::{Set, describe},
    html,
    picture::Picture,
    sizes,
};

/// Later files are listed without a picture, which keeps the page to about 20 MB.
const MOST_PICTURES: usize = 1000;
const COLUMNS: [&str; 15] = [
    "set",
    "relation",
    "name",
    "path",
    "archive",
    "bytes",
    "triangles",
    "unit",
    "length",
    "width",
    "height",
    "volume",
    "deviation",
    "share_of_radius",
    "scale",
];

pub struct Report<'a> {
    /// In the order of their sets.
    rows: Vec<Row<'a>>,
    sets: &'a [Set<'a>],
}

struct Row<'a> {
    set: usize,
    name: &'a str,
    path: &'a Path,
    likeness: Option<&'a Likeness>,
    /// None if the file can no longer be read.
    contents: Option<Contents>,
}

struct Contents {
    bytes: usize,
    triangles: usize,
    size: Option<Measurements>,
    picture: Option<Picture>,
}

impl Contents {
    fn read(path: &Path, likeness: Option<&Likeness>, with_picture: bool) -> Result<Self> {
        let bytes = read_file(path)?;
        let options =
            if with_picture { ReadOptions::default() } else { ReadOptions::WITHOUT_TEXTURES };
        let model = read_bytes(&bytes, path, &options)?;
        // Turned like the first of its set, but never reflected: that would hide the difference.
        let draw = || match likeness.filter(|likeness| !likeness.is_mirrored()) {
            Some(likeness) => {
                Picture::of((&model.mesh.map_positions(|p| likeness.motion.apply(p))?).into())
            }
            None => Picture::of((&model.mesh).into()),
        };
        Ok(Self {
            bytes: bytes.len(),
            triangles: model.mesh.triangles().len(),
            size: Measurements::of(&model.mesh, model.unit),
            picture: with_picture.then(draw).transpose()?,
        })
    }
}

impl<'a> Report<'a> {
    /// Reads the files, so that it shows them as they are now.
    pub fn new(sets: &'a [Set], entries: &'a [Entry], with_pictures: bool) -> Self {
        let paths: HashMap<_, _> =
            entries.iter().map(|entry| (&*entry.name, &*entry.path)).collect();
        let members = sets
            .iter()
            .enumerate()
            .flat_map(|(number, set)| set.members.iter().map(move |m| (number, *m)));
        let row = |(place, (set, (name, likeness)))| {
            let path = paths.get(name).copied().unwrap_or(Path::new(name));
            let contents = Contents::read(path, likeness, with_pictures && place < MOST_PICTURES);
            Row { set, name, path, likeness, contents: contents.map_err(console::warn).ok() }
        };
        Self { rows: Vec::from_iter(members).into_par_iter().enumerate().map(row).collect(), sets }
    }

    pub fn page(&self, title: &str, summary: &str) -> String {
        let mut body = format!(
            "<p>{}. Each file was aligned with the first of its set, and the deviation is the \
             widest gap that was left.</p>\n<div class=\"sets\">\n",
            html::escape(summary)
        );
        for rows in self.rows.chunk_by(|a, b| a.set == b.set) {
            let (number, (key, heading)) = (rows[0].set + 1, self.sets[rows[0].set].relation);
            let figures: String = rows.iter().map(Row::figure).collect();
            body += &format!(
                "<section class=\"{key}\"><h2>{number}. {heading}</h2>\n<div>{figures}</div></section>\n"
            );
        }
        html::page(title, &(body + "</div>\n"))
    }

    pub fn write_table(&self, out: impl Write) -> io::Result<()> {
        let mut table = TableWriter::new(out, COLUMNS)?;
        for Row { set, name, path, likeness, contents } in &self.rows {
            let archive = Some(file_on_disk(path)).filter(|outer| outer != path);
            let [path, archive] = [path, archive.unwrap_or("".as_ref())].map(Path::to_string_lossy);
            let (contents, size) = (contents.as_ref(), contents.as_ref().and_then(|c| c.size));
            let number = |value: Option<f64>| value.map_or(Cell::Text(""), Cell::Number);
            let texts = [self.sets[*set].relation.0, name, &path, &archive].map(Cell::Text);
            let counts = [contents.map(|c| c.bytes as f64), contents.map(|c| c.triangles as f64)];
            let unit = Cell::Text(size.and_then(|size| size.unit).map_or("", |unit| unit.symbol()));
            let [length, width, height] =
                [0, 1, 2].map(|side| size.map(|size| size.dimensions[side]));
            let measured = [
                length,
                width,
                height,
                size.and_then(|size| size.volume),
                likeness.map(|likeness| likeness.deviation),
                likeness.map(|likeness| likeness.deviation / likeness.radius),
                likeness.map(Likeness::scale),
            ];
            let first =
                [Cell::Number((set + 1) as f64)].into_iter().chain(texts).chain(counts.map(number));
            let measured =
                measured.map(|value| value.map_or(Cell::Text(""), |x| Cell::Single(x as f32)));
            table.row(first.chain([unit]).chain(measured))?;
        }
        table.finish()
    }
}

impl Row<'_> {
    fn figure(&self) -> String {
        let mut lines = vec![self.path.to_string_lossy().into_owned()];
        if let Some(Contents { bytes, triangles, size, .. }) = &self.contents {
            let bytes = indicatif::DecimalBytes(*bytes as u64);
            lines.push(format!("{bytes}, {}", console::count(*triangles, "triangle")));
            lines.extend(size.map(|size| sizes::phrases(&size).join(", ")));
        }
        lines.extend(self.likeness.map(describe));
        let lines =
            Vec::from_iter(lines.iter().map(|line| html::escape(line).replace('/', "/<wbr>")));
        let pictures =
            self.contents.as_ref().map_or(&[][..], |contents| contents.picture.as_slice());
        let style = if self.likeness.is_some() { "hit" } else { "query" };
        html::figure(pictures, self.name, &lines.join("</span><span>"), style)
    }
}
