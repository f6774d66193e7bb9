//! Using a model that was fitted on another collection.

use super::model::{Origin, StoredModel};
use crate::{Error, Index, error::At, update::work_log::WorkLog};

impl Index {
    /// Copies the fitted model of `method` from `source`, by default of the method that `source`
    /// searches with, and makes that this index's method. The next [`update`](Self::update)
    /// describes every shape with it.
    ///
    /// The model is never refitted, however this collection or its labels change, unless an update
    /// asks for the method with other options.
    pub fn borrow_model(&mut self, source: &Index, method: Option<&str>) -> Result<(), Error> {
        let _lock = WorkLog::lock(self)?;
        self.edit(|| self.copy_model(source, method))
    }

    pub(crate) fn copy_model(&self, source: &Index, method: Option<&str>) -> Result<(), Error> {
        let path = source.path.clone();
        let name = method.map(String::from).or(source.setting("method")?);
        let models = StoredModel::all(&source.database).at(&path)?;
        let (Some(method), false) = (name, models.is_empty()) else {
            return Err(Error::Empty { path });
        };
        let Some(model) = models.iter().find(|model| model.stamp.name == method) else {
            let held = models.into_iter().map(|model| model.stamp.name).collect();
            return Err(Error::MethodNotIndexed { path, method, held });
        };
        let Some(current) = model.method(&self.known_methods) else {
            return Err(Error::UnknownMethod { path, method });
        };
        if model.load(&source.database, &current).at(&path)?.is_none() {
            return Err(Error::Stale { path, method });
        }
        let bytes = model.bytes(&source.database).at(&path)?;

        self.set_setting("method", &method)?;
        let held = StoredModel::all(&self.database).at(&self.path)?;
        // The same model again keeps its signatures, so that an interrupted update carries on.
        if let Some(held) = held.iter().find(|held| held.stamp.name == method)
            && held.stamp == model.stamp
            && held.bytes(&self.database).at(&self.path)? == bytes
        {
            return self.execute("UPDATE models SET borrowed = TRUE WHERE id = ?", &[&held.id]);
        }
        self.spare_imported(&method)?;
        let labels = model.supervision(&source.database).at(&path)?;
        StoredModel::insert(&self.database, &current, &bytes, Origin::Borrowed(&labels))
            .map(drop)
            .at(&self.path)
    }
}
