use std::collections::HashMap;

use super::{
    Labels,
    spelling::{components, without_extension},
};

/// Folders that divide a data set, and are never a class.
const SPLITS: &str = "train training test testing val valid validation";
/// Folders that sort one model's or one class's files.
const CONTAINERS: &str = "files models meshes mesh off obj ply stl xyz glb gltf";

impl Labels {
    /// Classes each shape by the nearest folder above it that names a kind of thing.
    ///
    /// `chair/a.off`, `chair/train/a.off`, `train/chair/a.off` and `chair/stl/a.stl` are all
    /// chairs. So is `chair/a/model.obj`, in a collection where most shapes have a folder to
    /// themselves. A shape with no such folder gets no label.
    pub fn from_folders(names: &[impl AsRef<str>]) -> Self {
        let shapes: Vec<_> = names.iter().map(|name| Placed::new(name.as_ref())).collect();
        let mut occupants = HashMap::<_, usize>::new();
        for shape in &shapes {
            *occupants.entry(&shape.folders).or_default() += 1;
        }
        let nested = |shape: &&Placed| shape.folders.len() >= 2;
        let alone = |shape: &Placed| occupants[&shape.folders] == 1;
        let loners = shapes.iter().filter(nested).filter(|shape| alone(shape)).count();
        let has_model_folders = 2 * loners > shapes.len();
        Self::from_pairs(shapes.iter().filter_map(|shape| {
            let class = match shape.folders[..] {
                [.., class, own] if alone(shape) && own == shape.stem => class,
                [.., class, _] if has_model_folders => class,
                _ => *shape.folders.last()?,
            };
            Some((shape.name, class))
        }))
    }
}

struct Placed<'a> {
    name: &'a str,
    /// The folders that could be its class, outermost first.
    folders: Vec<&'a str>,
    stem: &'a str,
}

impl<'a> Placed<'a> {
    fn new(name: &'a str) -> Self {
        let is_among = |words: &str, folder: &str| {
            words.split(' ').any(|word| word.eq_ignore_ascii_case(folder))
        };
        let mut folders: Vec<_> = components(name).collect();
        let stem = without_extension(folders.pop().unwrap_or_default());
        folders.retain(|folder| !is_among(SPLITS, folder));
        while let [_, .., last] = folders[..]
            && is_among(CONTAINERS, last)
        {
            folders.pop();
        }
        Self { name, folders, stem }
    }
}
