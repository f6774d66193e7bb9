//! Adding signatures from a table, without their shapes.

use std::{collections::HashSet, io, path::Path};

use rusqlite::{OptionalExtension, params};
use shapeprint_mesh::primitives;
use shapeprint_tables::Row;
use xxhash_rust::xxh3::xxh3_128;

use super::{
    report::{Progress, Report},
    work_log::WorkLog,
};
use crate::{
    AnyMethod, Entry, Error, FittedMethod, Index, Kind, Method, ShapeRef,
    error::At,
    index::{
        file,
        model::{Origin, StoredModel},
    },
    methods::Vectors,
};

/// The condition that a row of `models` has a signature which could not be computed again.
const HAS_IMPORTED: &str = "EXISTS (SELECT 1 FROM shapes CROSS JOIN signatures
    WHERE length(path) = 0 AND signatures.model = models.id AND signatures.hash = shapes.hash)";

/// Which model imported signatures belong to. By default, the one that the index searches with.
#[derive(Default)]
pub struct ImportOptions<'a> {
    /// Another of the index's methods, or of the lender's; or [`Vectors::NAME`], which needs no model.
    pub method: Option<&'a str>,
    /// An index to [borrow](Index::borrow_model) the model from.
    pub model_from: Option<&'a Index>,
    /// Called as the work proceeds.
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
}

impl Index {
    /// Adds the rows of a `.parquet`, `.npz` or `.npy` file, such as [`Index::export`] writes: all
    /// of them, or none if one is unsound.
    ///
    /// The new entries can be searched, but have no file and no stored copy. So their model is
    /// never refitted unasked. A row replaces an imported entry of its name, and must agree with
    /// any other.
    pub fn import(
        &mut self,
        table: impl AsRef<Path>,
        options: &ImportOptions,
    ) -> Result<Report, Error> {
        let table = table.as_ref();
        self.import_from(table, &mut shapeprint_tables::read_rows(table).at(table)?, options)
    }

    /// Like [`Self::import`], from memory.
    pub fn import_rows(
        &mut self,
        rows: impl IntoIterator<Item = Row>,
        options: &ImportOptions,
    ) -> Result<Report, Error> {
        self.import_from(&self.path.clone(), &mut rows.into_iter().map(Ok), options)
    }

    /// Keeps growth and labels from refitting a model that has imported signatures.
    pub(super) fn pin_imported(&self) -> Result<(), Error> {
        self.execute(&format!("UPDATE models SET borrowed = TRUE WHERE {HAS_IMPORTED}"), &[])
    }

    /// Fails if a new model for this method would discard imported signatures.
    pub(crate) fn spare_imported(&self, method: &str) -> Result<(), Error> {
        let query = format!("SELECT count(*) > 0 FROM models WHERE method = ? AND {HAS_IMPORTED}");
        if self.database.query_row(&query, [method], |row| row.get(0)).at(&self.path)? {
            return Err(Error::KeepsImported { path: self.path.clone(), method: method.into() });
        }
        Ok(())
    }

    fn import_from(
        &mut self,
        table: &Path,
        rows: &mut dyn Iterator<Item = io::Result<Row>>,
        options: &ImportOptions,
    ) -> Result<Report, Error> {
        let (_lock, notify) = (WorkLog::lock(self)?, options.progress.unwrap_or(&|_| {}));
        let mut report = Report::default();
        file::enlarge_page_cache(&self.database).at(&self.path)?;
        self.edit(|| {
            let mut importer = Importer::new(self, options)?;
            for (number, row) in rows.enumerate() {
                let row = row.at(table)?;
                let bad = |cause| Error::BadRow { path: table.into(), row: number, cause };
                importer.check(&row).map_err(&bad)?;
                importer.add(row, &mut report)?.map_err(bad)?;
                notify(Progress::Step);
            }
            if importer.names.is_empty() {
                return Err(io::Error::other("has no rows")).at(table);
            }
            if report.changed > 0 {
                self.drop_unused()?;
            }
            self.pin_imported()
        })?;
        self.write_at_length(|index| index.finish_adding(report, notify))
    }
}

struct Importer<'a> {
    index: &'a Index,
    model: i64,
    fitted: FittedMethod,
    /// What a row's `model` must be; none for plain vectors.
    identity: Option<String>,
    /// A signature that all must be comparable with.
    example: Option<Vec<f32>>,
    names: HashSet<String>,
    last_id: i64,
    label_order: i64,
}

impl<'a> Importer<'a> {
    fn new(index: &'a Index, options: &ImportOptions) -> Result<Self, Error> {
        let Index { database, path, .. } = index;
        let asked = options.method.map(String::from);
        let name = asked.or(options.model_from.unwrap_or(index).setting("method")?);
        let name = name.ok_or_else(|| Error::NoModel { path: path.clone() })?;
        let newest = |index: &Index| -> Result<_, Error> {
            let models = StoredModel::newest(&index.database).at(&index.path)?;
            Ok(models.into_iter().find(|model| model.stamp.name == name))
        };
        let held = newest(index)?;
        let mut example = None;
        if let Some(lender) = options.model_from {
            index.copy_model(lender, Some(&name))?;
            if held.is_some() && newest(index)?.map(|new| new.id) != held.map(|held| held.id) {
                let other = lender.path.clone();
                return Err(Error::OtherModel { path: path.clone(), method: name, other });
            }
            example = newest(lender)?
                .map_or(Ok(None), |model| model.nth_signature(&lender.database, 0))
                .at(&lender.path)?;
        } else if held.is_none() && name == Vectors::NAME {
            let method = AnyMethod::new(Vectors {});
            StoredModel::insert(database, &method, &[], Origin::Borrowed(&Default::default()))
                .at(path)?;
        }
        let model = newest(index)?.ok_or_else(|| Error::NoModel { path: path.clone() })?;
        let (model, fitted) = index.usable_model(std::slice::from_ref(&model), &name)?;
        index.set_setting("method", &name)?;
        // A model that has described nothing yet still has its length.
        let trial = || {
            let ball = fitted.0.method().has_one_length().then(|| primitives::sphere(2))?;
            fitted.describe(ShapeRef::Surface(&ball)).ok()
        };
        let example = model.nth_signature(database, 0).at(path)?.or(example).or_else(trial);
        let last_id = "SELECT coalesce(max(id), 0) FROM shapes";
        Ok(Self {
            index,
            model: model.id,
            fitted,
            identity: Some(model.identity(database).at(path)?).filter(|_| name != Vectors::NAME),
            example,
            names: HashSet::new(),
            last_id: database.query_row(last_id, [], |row| row.get(0)).at(path)?,
            label_order: index.next_label_order()?,
        })
    }

    fn check(&mut self, Row { name, model, signature, .. }: &Row) -> Result<(), String> {
        if name.is_empty() || name.contains(char::is_control) {
            return Err(format!("the name {name:?} is empty or has a control character"));
        }
        if !self.names.insert(name.clone()) {
            return Err(format!("the name {name:?} is that of an earlier row"));
        }
        if let Some((theirs, ours)) = model.as_ref().zip(self.identity.as_ref())
            && theirs != ours
        {
            return Err(format!("made by the model {theirs}, not by {ours}"));
        }
        self.fitted.check(signature, self.example.get_or_insert_with(|| signature.clone()))
    }

    /// The inner error is the row's fault.
    fn add(&mut self, row: Row, report: &mut Report) -> Result<Result<(), String>, Error> {
        let (index, Index { database, path, .. }) = (self.index, self.index);
        let bytes: Vec<_> = row.signature.iter().flat_map(|number| number.to_le_bytes()).collect();
        let mut hash = xxh3_128(&bytes).to_be_bytes();
        let id = match Entry::select(database, "name = ?", [&row.name]).at(path)?.pop() {
            Some(held) => {
                let query = "SELECT signature = ? FROM signatures WHERE model = ? AND hash = ?";
                let mut query = database.prepare_cached(query).at(path)?;
                let same = query.query_row(params![bytes, self.model, held.hash], |row| row.get(0));
                match (same.optional().at(path)?, held.is_imported()) {
                    (Some(true), _) => hash = held.hash,
                    (Some(false), true) => {
                        // Its signatures by other methods move along with it.
                        let keep = "INSERT OR IGNORE INTO signatures SELECT model, ?, signature
                            FROM signatures WHERE model IN (SELECT id FROM models WHERE id != ?) AND hash = ?";
                        index.execute(keep, params![hash, self.model, held.hash])?;
                        index.execute(
                            "UPDATE shapes SET hash = ? WHERE id = ?",
                            params![hash, held.id],
                        )?;
                        report.changed += 1;
                    }
                    (Some(false), false) => {
                        return Ok(Err(format!(
                            "{:?} is indexed with another signature",
                            row.name
                        )));
                    }
                    (None, _) => (hash, report.changed) = (held.hash, report.changed + 1),
                }
                held.id
            }
            None => {
                self.last_id += 1;
                Entry::imported(self.last_id, row.name, self.kind(), hash)
                    .save(database)
                    .at(path)?;
                report.added += 1;
                self.last_id
            }
        };
        let insert = "INSERT OR IGNORE INTO signatures VALUES (?, ?, ?)";
        index.execute(insert, params![self.model, hash, bytes])?;
        if let Some(label) = row.label {
            let change =
                "UPDATE shapes SET label = ?1, label_order = ?2 WHERE id = ?3 AND label IS NOT ?1";
            index.execute(change, params![label, self.label_order, id])?;
            self.label_order += 1;
        }
        Ok(Ok(()))
    }

    fn kind(&self) -> Kind {
        self.fitted.0.method().kinds().first().copied().unwrap_or(Kind::Surface)
    }
}
