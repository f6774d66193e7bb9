//! The `Index` class. It keeps no connection, so it can be pickled, forked and shared by threads.

pub mod methods;
mod reading;
mod sizes;
mod writing;

use std::{
    path::{self, PathBuf},
    sync::Arc,
};

use ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyArray2};
use pyo3::{prelude::*, types::PyType};
use rayon::prelude::*;
use shapeprint_retrieval::{self as library, DuplicateOptions, Feedback, ImportOptions, Searcher};

use self::{
    reading::{Cache, Query},
    sizes::{Sizes, size_record},
    writing::{Update, write},
};
use crate::{
    Object,
    arguments::{self, count, names},
    errors::{Outcome, os_error, warn},
    evaluation::{self, evaluation_record, reranking},
    results::record,
    threads::{Effort, compute},
};

/// A collection's names, labels and signatures, in the file that `shapeprint index` makes.
///
/// The file is created when shapes are first added. Every call sees its present contents.
#[pyclass(module = "shapeprint", frozen)]
pub struct Index {
    /// The index file.
    #[pyo3(get)]
    path: PathBuf,
    cache: Cache,
}

impl Index {
    fn read<T: Send + 'static>(
        &self,
        py: Python,
        job: impl FnOnce(library::Index) -> Outcome<T> + Send + 'static,
    ) -> PyResult<T> {
        let path = self.path.clone();
        compute(py, Effort::LONG, move || job(library::Index::open(path)?))
    }

    fn searcher(&self, py: Python, method: Option<&str>) -> PyResult<Arc<Searcher>> {
        Ok(self.cache.load(py, &self.path, method)?.searcher)
    }
}

#[pymethods]
impl Index {
    #[new]
    fn new(path: PathBuf) -> PyResult<Self> {
        let path = path::absolute(&path).map_err(|cause| os_error(&path, &cause))?;
        Ok(Self { path, cache: Cache::default() })
    }

    /// Adds the shapes in folders and files, and brings every entry up to date.
    ///
    /// Only new and changed files are read. A bad file is skipped, with a warning. After an
    /// interruption the same call carries on.
    ///
    /// method is one of `methods()`, to add and to search with from now on. labels is a label file
    /// or a mapping from name to class. images adds pictures, for a method that takes them.
    /// model_from is another index, whose fitted model is used. progress is called now and then
    /// with the stage, the steps done and the steps in all.
    ///
    /// To share the work among machines, fit_only fits the model and lists the files left in the
    /// report's pending, and only adds just those files. See `merge`.
    #[pyo3(signature = (
        paths=None, *, method=None, labels=None, images=false, model_from=None, fit_only=false,
        only=None, progress=None
    ))]
    #[allow(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn update<'py>(
        &self,
        py: Python<'py>,
        paths: Option<&Object>,
        method: Option<&str>,
        labels: Option<&Object>,
        images: bool,
        model_from: Option<PathBuf>,
        fit_only: bool,
        only: Option<&Object>,
        progress: Option<&Object>,
    ) -> PyResult<Object<'py>> {
        let update = Update {
            paths: paths.map_or(Ok(Vec::new()), arguments::paths)?,
            method: method.map(methods::named).transpose()?,
            labels: labels.map(evaluation::labels).transpose()?,
            images,
            model_from,
            fit_only,
            only: only.map(arguments::paths).transpose()?,
        };
        let report = write(py, self, progress, move |path, notify| update.run(path, notify))?;
        writing::report_record(py, report)
    }

    /// Adds the shapes of other indexes, which must share one fitted model with this one.
    ///
    /// No shape file is read. progress is as for `update`.
    #[pyo3(signature = (indexes, *, progress=None))]
    fn merge<'py>(
        &self,
        indexes: &Object<'py>,
        progress: Option<&Object>,
    ) -> PyResult<Object<'py>> {
        let (py, sources) = (indexes.py(), arguments::paths(indexes)?);
        let report = write(py, self, progress, move |path, notify| {
            Ok(library::Index::fill(path, |index| index.merge(&sources, Some(notify)))?)
        })?;
        writing::report_record(py, report)
    }

    /// Writes names, labels and signatures to a .parquet, .npz or .npy file, and counts the rows.
    #[pyo3(signature = (path, method=None))]
    fn export_signatures(
        &self,
        py: Python,
        path: PathBuf,
        method: Option<String>,
    ) -> PyResult<usize> {
        self.read(py, move |index| Ok(index.export(path, method.as_deref())?))
    }

    /// Adds the rows of a file such as `export_signatures` writes: all, or none if one is unsound.
    ///
    /// They need the model that made them: this index's, or that of the index model_from. With the
    /// method "vectors" they are compared as plain vectors instead.
    #[pyo3(signature = (path, *, method=None, model_from=None))]
    fn import_signatures<'py>(
        &self,
        py: Python<'py>,
        path: PathBuf,
        method: Option<String>,
        model_from: Option<PathBuf>,
    ) -> PyResult<Object<'py>> {
        let report = write(py, self, None, move |own, notify| {
            let lender = model_from.map(|lender| writing::open_lender(&lender, own)).transpose()?;
            let (method, model_from) = (method.as_deref(), lender.as_ref());
            let options = ImportOptions { method, model_from, progress: Some(notify) };
            Ok(library::Index::fill(own, |index| index.import(path, &options))?)
        })?;
        writing::report_record(py, report)
    }

    /// The top indexed shapes closest to the query, the closest first.
    ///
    /// query is a shape, an `Outline`, a file, or else a name in the index. method is one that the
    /// index holds, or "a+b" to fuse two. rerank is "diffusion", "transduction" or None. good and
    /// bad name results to find more and fewer of. exact compares with every shape even in an
    /// index that is large enough to be searched approximately.
    ///
    /// length, width and height keep the shapes whose longest, middle or shortest side is in a range:
    /// (40, 60) or (None, 60) in millimetres, 50 for about that, or text such as "..2in". same_size
    /// keeps those whose sides are this close to the query's: 0.02, "2%" or "0.5mm". With any of
    /// these, or with sizes, each hit has its size, and says whether it is the query's mirror image.
    #[pyo3(signature = (
        query, top=10, *, method=None, rerank=Some("diffusion"), good=None, bad=None, exact=false,
        same_size=None, length=None, width=None, height=None, sizes=false
    ))]
    #[pyo3(
        text_signature = "($self, query, top=10, *, method=None, rerank='diffusion', good=None, bad=None, exact=False, same_size=None, length=None, width=None, height=None, sizes=False)"
    )]
    #[allow(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn search<'py>(
        &self,
        query: &Object<'py>,
        top: i64,
        method: Option<&str>,
        rerank: Option<&str>,
        good: Option<&Object>,
        bad: Option<&Object>,
        exact: bool,
        same_size: Option<&Object>,
        length: Option<&Object>,
        width: Option<&Object>,
        height: Option<&Object>,
        sizes: bool,
    ) -> PyResult<Vec<Object<'py>>> {
        let (py, top, rerank) = (query.py(), count("top", top)?, reranking(rerank)?);
        let listed = |given: Option<&Object>| given.map_or(Ok(Vec::new()), names);
        let feedback = Feedback { good: listed(good)?, bad: listed(bad)? };
        let loaded = self.cache.load(py, &self.path, method)?;
        let query = Query::new(query, &loaded.searcher)?;
        let wanted = Sizes::new(same_size, [length, width, height])?;
        // Opening the file would take longer than a plain search by name.
        let path = (sizes || wanted.narrow_the_search()).then(|| self.path.clone());
        let effort = if path.is_some() { Effort::LONG } else { query.effort(loaded.shapes) };
        let (hits, sizes, mirrored) = compute(py, effort, move || {
            let index = path.map(library::Index::open).transpose()?;
            let select = |index| wanted.selection(index, || query.size(index));
            let selection = index.as_ref().filter(|_| wanted.narrow_the_search()).map(select);
            let selection = selection.transpose()?;
            let ranker = loaded.searcher.ranker(rerank).exact(exact).within(selection.as_ref());
            query.as_subject(&loaded.searcher, |subject| {
                let hits = ranker.refine(subject, &feedback, top)?;
                let Some(index) = &index else { return Ok((hits, Vec::new(), Vec::new())) };
                let (sizes, mirrored) =
                    (index.sizes_of(&hits)?, index.mirror_images(subject, &hits)?);
                Ok((hits, sizes, mirrored))
            })
        })?;
        let found = hits.into_iter().enumerate().map(|(place, hit)| {
            let size = sizes.get(place).copied().flatten();
            let mirrored = size.map(|_| mirrored[place]);
            let size = size.map(|size| size_record(py, size)).transpose()?;
            record(py, "Hit", (hit.rank, hit.name, hit.distance, size, mirrored))
        });
        found.collect()
    }

    /// The top names whose name, folders, label and tags hold every word of text, the best first.
    #[pyo3(signature = (text, top=10))]
    fn find(&self, py: Python, text: String, top: i64) -> PyResult<Vec<String>> {
        let top = count("top", top)?;
        let page = self.read(py, move |index| Ok(index.find(&text, 0..top)?))?;
        Ok(page.entries.into_iter().map(|entry| entry.name).collect())
    }

    /// Every shape's name, in the index's order.
    fn names(&self, py: Python) -> PyResult<Vec<String>> {
        self.read(py, |index| Ok(index.entries()?.into_iter().map(|entry| entry.name).collect()))
    }

    /// What the index knows of each shape, in its order.
    fn entries<'py>(&self, py: Python<'py>) -> PyResult<Vec<Object<'py>>> {
        let entries = self.read(py, |index| Ok(index.entries()?))?.into_iter();
        let fields = entries.map(|e| (e.name, e.path, e.kind.name(), e.label, e.missing));
        fields.map(|fields| record(py, "Entry", fields)).collect()
    }

    /// An array for each of `names()`, or None where the method could not describe the shape.
    #[pyo3(signature = (method=None))]
    fn signatures<'py>(
        &self,
        py: Python<'py>,
        method: Option<&str>,
    ) -> PyResult<Vec<Option<Bound<'py, PyArray1<f32>>>>> {
        let searcher = self.searcher(py, method)?;
        let rows = compute(py, Effort::LONG, move || {
            let shapes = 0..searcher.entries().len();
            Ok(Vec::from_iter(shapes.map(|shape| searcher.signature(shape).map(Vec::from))))
        })?;
        Ok(rows.into_iter().map(|row| row.map(|row| row.into_pyarray(py))).collect())
    }

    /// The square matrix of distances among `names()`. Row i is a search by shape i.
    #[pyo3(signature = (*, method=None, rerank=None))]
    fn distances<'py>(
        &self,
        py: Python<'py>,
        method: Option<&str>,
        rerank: Option<&str>,
    ) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let (rerank, searcher) = (reranking(rerank)?, self.searcher(py, method)?);
        let table = compute(py, Effort::LONG, move || {
            let (ranker, shapes) = (searcher.ranker(rerank), searcher.entries().len());
            let mut numbers = methods::square(shapes)?;
            let rows = numbers.par_chunks_mut(shapes.max(1)).enumerate();
            rows.try_for_each(|(from, row)| {
                ranker.distances(from).map(|found| row.copy_from_slice(&found))
            })?;
            Ok(Array2::from_shape_vec((shapes, shapes), numbers)?)
        })?;
        Ok(table.into_pyarray(py))
    }

    /// Takes each labelled shape as a query against the others, and scores the rankings.
    ///
    /// labels is a label file or a mapping from name to class. By default they are those stored in
    /// the index, or else the names of the shapes' folders.
    #[pyo3(signature = (labels=None, *, method=None, rerank=None))]
    fn evaluate<'py>(
        &self,
        py: Python<'py>,
        labels: Option<&Object>,
        method: Option<&str>,
        rerank: Option<&str>,
    ) -> PyResult<Object<'py>> {
        let (labels, rerank) = (labels.map(evaluation::labels).transpose()?, reranking(rerank)?);
        let searcher = self.searcher(py, method)?;
        let (found, warnings) = self.read(py, move |index| {
            let (mut warnings, truth) = match labels.map(|labels| searcher.match_labels(&labels)) {
                Some(matching) => (matching.warnings(), matching.truth),
                None => {
                    (vec![], searcher.stored_labels().unwrap_or_else(|| searcher.folder_labels()))
                }
            };
            if let teachers @ 1.. = index.teachers(&searcher, &truth)? {
                warnings
                    .push(format!("the scores flatter: {teachers} of the shapes taught the model"));
            }
            Ok((searcher.ranker(rerank).evaluate(&truth, || {})?, warnings))
        })?;
        warnings.into_iter().try_for_each(|warning| warn(py, warning))?;
        evaluation_record(py, &found)
    }

    /// The groups of names whose files hold one shape, at one size, in any position.
    fn duplicates(&self, py: Python) -> PyResult<Vec<Vec<String>>> {
        let found = self.read(py, |index| Ok(index.duplicates(&DuplicateOptions::default())?))?;
        writing::warn_of_skipped(py, &found.skipped)?;
        Ok(found.groups)
    }

    /// Drops shapes from the index, and leaves their files: all of them, or none if a name is unknown.
    fn remove(&self, py: Python, names: &Object) -> PyResult<()> {
        let names = arguments::names(names)?;
        write(py, self, None, move |path, _| Ok(library::Index::open(path)?.remove(&names)?))
    }

    fn __len__(&self, py: Python) -> PyResult<usize> {
        self.read(py, |index| Ok(index.census()?.shapes as usize))
    }

    fn __fspath__(&self) -> &std::ffi::OsStr {
        self.path.as_os_str()
    }

    fn __repr__(&self) -> String {
        format!("<Index: {}>", self.path.display())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (PathBuf,)) {
        (py.get_type::<Self>(), (self.path.clone(),))
    }
}
