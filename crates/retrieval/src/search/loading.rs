//! Making a [`Searcher`]: from the database, or from the cache of a large index.

use super::{Catalogue, Searcher, Signatures};
use crate::{
    Error, FittedMethod, Index,
    error::At,
    index::{cache::Cache, model::StoredModel},
    update::supervision::agreed_class,
};

type Chosen<'a> = Vec<(&'a StoredModel, FittedMethod)>;

impl Index {
    /// Loads a method's signatures; by default, those of the method last named in an update. Those
    /// of a [large](Self::set_exact_limit) index are mapped from its cache instead.
    ///
    /// [`Error::Stale`] means that they predate the method's present version, and that
    /// [`Index::update`] with no paths will recompute them.
    pub fn searcher(&self, method: Option<&str>) -> Result<Searcher, Error> {
        self.fused_searcher(method.as_slice())
    }

    /// Like [`Self::searcher`], with the geometric mean of several methods' distances. Only shapes
    /// that all of them describe take part.
    pub fn fused_searcher(&self, methods: &[&str]) -> Result<Searcher, Error> {
        let Self { database, path, .. } = self;
        let is_being_updated = self.refresh_caches(&|_| {})?;
        let _snapshot = database.unchecked_transaction().at(path)?;
        let mut models = StoredModel::all(database).at(path)?;
        // During a refit, the old model answers until the new one is complete.
        models.sort_by_key(|model| !model.complete);
        let Some(first) = models.first() else { return Err(Error::Empty { path: path.clone() }) };
        let is_held = |name: &String| models.iter().any(|model| model.stamp.name == *name);
        let default = self.setting("method")?.filter(is_held);
        let default = [default.as_deref().unwrap_or(&first.stamp.name)];
        let names = if methods.is_empty() { &default } else { methods };
        let chosen = names.iter().map(|name| self.usable_model(&models, name));
        let chosen = chosen.collect::<Result<Chosen, _>>()?;

        let mut cached = Vec::new();
        for (model, _) in &chosen {
            let snapshot = Cache::of(self, model)?.and_then(|cache| cache.snapshot());
            cached.extend(snapshot.filter(|snapshot| snapshot.is_current || is_being_updated));
        }
        let have_same_items =
            cached.windows(2).all(|pair| *pair[0].signatures.hashes == *pair[1].signatures.hashes);
        if cached.len() < chosen.len() || !have_same_items {
            return self.load_whole(chosen);
        }
        let (mut methods, mut catalogues) = (Vec::new(), Vec::new());
        for ((model, fitted), snapshot) in chosen.into_iter().zip(cached) {
            methods.push(Signatures::mapped(self, model, fitted, snapshot.signatures)?);
            catalogues.push(snapshot.catalogue);
        }
        Ok(Searcher { index_path: path.clone(), methods, catalogue: catalogues.swap_remove(0) })
    }

    fn load_whole(&self, chosen: Chosen) -> Result<Searcher, Error> {
        let entries = self.entries()?;
        let mut hashes: Vec<_> = entries.iter().map(|entry| entry.hash).collect();
        hashes.sort_unstable();
        hashes.dedup();
        for (model, _) in &chosen {
            let described = model.described(&self.database).at(&self.path)?;
            hashes.retain(|hash| described.binary_search(hash).is_ok());
        }
        let load = |(model, fitted)| Signatures::load(self, model, fitted, &hashes);
        let mut methods: Vec<_> = chosen.into_iter().map(load).collect::<Result<_, _>>()?;
        let catalogue = Catalogue::new(entries, &hashes);
        let class_of = |item| {
            let holders = catalogue.positions_of(item).map(|at| &catalogue.entries()[at]);
            agreed_class(holders).map(String::from)
        };
        methods.iter_mut().try_for_each(|method| method.prepare(class_of))?;
        Ok(Searcher { index_path: self.path.clone(), methods, catalogue })
    }

    pub(crate) fn usable_model<'a>(
        &self,
        models: &'a [StoredModel],
        name: &str,
    ) -> Result<(&'a StoredModel, FittedMethod), Error> {
        let (path, method) = (self.path.clone(), name.to_owned());
        let Some(model) = models.iter().find(|model| model.stamp.name == name) else {
            let held = self.stamps()?.into_iter().map(|stamp| stamp.name).collect();
            return Err(Error::MethodNotIndexed { path, method, held });
        };
        let Some(current) = model.method(&self.known_methods) else {
            return Err(Error::UnknownMethod { path, method });
        };
        let fitted = model.load(&self.database, &current).at(&path)?;
        Ok((model, fitted.ok_or(Error::Stale { path, method })?))
    }
}
