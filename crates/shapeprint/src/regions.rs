//! What the commands that use distinctive regions share.

use std::path::Path;

use anyhow::{Result, ensure};
use shapeprint_distinction::icon_side;
use shapeprint_mesh::{Colouring, Frame, Mesh, Point, Rgb, refine};
use shapeprint_mesh_io::{ReadOptions, Unit};
use shapeprint_render::ThumbnailOptions;
use shapeprint_retrieval::{DistinctionOptions, Index, Searcher, Subject};

use crate::{console, inputs, picture::Picture};

pub const METHOD: &str = "parts";
/// Values at vertices show on a mesh whose edges are no longer than this share of its size.
const FINE_EDGE: f64 = 0.06;
const FINE_TRIANGLES: usize = 60_000;
const UNMARKED: Rgb = [205, 208, 214];

/// An index with its `parts` signatures.
pub fn open(path: &Path) -> Result<(Index, Searcher)> {
    let mut index = Index::open(path)?;
    let searcher = inputs::searcher(&mut index, Some(METHOD))?;
    Ok((index, searcher))
}

/// A shape named on the command line.
pub struct Given {
    pub mesh: Mesh,
    pub unit: Option<Unit>,
    /// Its name, if the index holds it or a copy of its file.
    indexed: Option<String>,
}

impl Given {
    /// `given` is a file, or else a name in the index.
    pub fn new(given: &Path, index: &Index, searcher: &Searcher) -> Result<Self> {
        let read = |path| inputs::original(path, &ReadOptions::default());
        if shapeprint_mesh_io::real_path(given).is_ok() {
            let indexed = searcher.copy_of(given).map(|copy| copy.name.clone());
            let (mesh, unit) = read(given)?;
            return Ok(Self { mesh, unit, indexed });
        }
        let name = given.to_string_lossy().into_owned();
        ensure!(
            searcher.position(&name).is_some(),
            "{name}: neither a file nor a name in the index"
        );
        let file = index.entry(&name)?.path;
        let (mesh, unit) = if searcher.copy_of(&file).is_some_and(|copy| copy.path == file) {
            read(&file)?
        } else {
            let file = file.display();
            console::warn(format_args!("{file}: gone or changed; using the index's own copy"));
            (index.stored_copy(&name)?, None)
        };
        Ok(Self { mesh, unit, indexed: Some(name) })
    }

    pub fn subject(&self) -> Subject<'_> {
        self.indexed.as_deref().map_or(Subject::Shape((&self.mesh).into()), Subject::Name)
    }
}

/// The same surface with enough vertices to paint.
pub fn paintable(shape: &Mesh) -> Result<Mesh> {
    Ok(refine(shape, FINE_EDGE * Frame::new(shape)?.scale, FINE_TRIANGLES)?)
}

/// A [`paintable`] shape, and the distinction of each vertex.
pub struct Canvas {
    pub mesh: Mesh,
    pub distinction: Vec<f64>,
}

impl Canvas {
    pub fn new(searcher: &Searcher, subject: Subject, shape: &Mesh) -> Result<Self> {
        let mesh = paintable(shape)?;
        let distinction = searcher.distinction(subject, &mesh, &DistinctionOptions::default())?;
        Ok(Self { mesh, distinction })
    }

    /// Grey but for the marks, from the side that best shows them and the distinctive regions.
    pub fn marked(&self, mark: impl Fn(&Point) -> Option<Rgb>) -> Result<Picture> {
        let marks: Vec<_> = self.mesh.positions().iter().map(mark).collect();
        let weigh = |(value, mark): (&f64, &Option<Rgb>)| value + 2.0 * f64::from(mark.is_some());
        let importance: Vec<_> = self.distinction.iter().zip(&marks).map(weigh).collect();
        let side = Some(icon_side(&self.mesh, &importance)?);
        let colours = marks.into_iter().map(|mark| mark.unwrap_or(UNMARKED)).collect();
        let painted = self.mesh.clone().with_colouring(Colouring::Vertex(colours))?;
        Picture::of_surface(&painted, &ThumbnailOptions { side, ..Picture::options() })
    }
}
