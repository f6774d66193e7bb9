//! The names that the files of a batch go by.

use std::{
    collections::{HashMap, HashSet},
    path::{Component, Path, PathBuf},
};

use crate::console;

/// A collection's template, whose name no shape goes by.
pub const TEMPLATE: &str = "template";

/// Each file's stem. Where stems are equal in any case, it is the path from the folder that those
/// files share, with `_` for each separator: `anna_lh.pial` and `bert_lh.pial`. If that is taken
/// too, the later paths get a number that makes no other file's name.
pub fn flat_names(files: &[PathBuf]) -> Vec<String> {
    let stem = |file: &PathBuf| file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut names: Vec<_> = files.iter().map(stem).collect();
    let mut order: Vec<_> = (0..files.len()).collect();
    order.sort_by_cached_key(|&place| (names[place].to_lowercase(), &files[place]));
    let keys: Vec<_> = names.iter().map(|name| name.to_lowercase()).collect();
    for alike in order.chunk_by(|&a, &b| keys[a] == keys[b]).filter(|alike| alike.len() > 1) {
        let (first, last) = (&files[alike[0]], &files[alike[alike.len() - 1]]);
        let shared = first.iter().zip(last).take_while(|(a, b)| a == b).count();
        let is_one_format =
            alike.iter().all(|&place| files[place].extension() == first.extension());
        for &place in alike {
            let file =
                if is_one_format { files[place].with_extension("") } else { files[place].clone() };
            let parts =
                file.components().skip(shared).filter(|part| matches!(part, Component::Normal(_)));
            let parts: Vec<_> = parts.map(|part| part.as_os_str().to_string_lossy()).collect();
            names[place] = parts.join("_");
        }
    }
    let mut taken = HashSet::from([TEMPLATE.to_owned()]);
    order.retain(|&place| !taken.insert(names[place].to_lowercase()));
    for place in order {
        let mut numbered = (2_usize..).map(|number| format!("{}-{number}", names[place]));
        let name = numbered.find(|name| taken.insert(name.to_lowercase()));
        names[place] = name.expect("the numbers never run out");
        console::note(format_args!("{} goes by {}", files[place].display(), names[place]));
    }
    names
}

/// Each file's path as found under one of `roots`, or its whole path where two would be equal.
pub fn found_names<'a>(roots: &[PathBuf], files: &'a [PathBuf]) -> Vec<&'a Path> {
    let roots: HashSet<_> = roots.iter().map(PathBuf::as_path).collect();
    let short = |file: &'a PathBuf| {
        let root = file.ancestors().skip(1).filter(|folder| roots.contains(folder)).last();
        root.or(file.parent()).and_then(|root| file.strip_prefix(root).ok()).unwrap_or(file)
    };
    let key = |name: &Path| name.to_string_lossy().to_lowercase();
    let mut counts = HashMap::<_, usize>::new();
    files.iter().for_each(|file| *counts.entry(key(short(file))).or_default() += 1);
    let name = |file: &'a PathBuf| if counts[&key(short(file))] > 1 { file } else { short(file) };
    files.iter().map(name).collect()
}

pub fn texts(paths: &[impl AsRef<Path>]) -> Vec<String> {
    paths.iter().map(|path| path.as_ref().to_string_lossy().into()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn equal_stems_are_told_apart_by_their_paths_and_last_by_a_number() {
        let files = ["d/y/A.off", "d/x/a.off", "d/x_a.off", "template.obj", "d/b.off"];
        assert_eq!(
            super::flat_names(&files.map(Into::into)),
            ["y_A", "x_a", "x_a-2", "template-2", "b"]
        );
        let files = ["s/anna/lh.pial", "s/anna/lh.white", "s/bert/lh.pial"].map(Into::into);
        assert_eq!(super::flat_names(&files), ["anna_lh.pial", "anna_lh.white", "bert_lh.pial"]);
    }
}
