//! What to type next, for the errors of libraries, which know no commands.

use shapeprint_retrieval::{Error, Kind};

pub fn after(error: &anyhow::Error) -> Option<String> {
    Some(match error.chain().find_map(|cause| cause.downcast_ref())? {
        Error::NotAnIndex { path } if path.is_dir() => {
            format!("`shapeprint index {} -o FILE` makes one", path.display())
        }
        Error::NotAnIndex { path } if !Kind::of_file(path).is_empty() => {
            "`shapeprint index FOLDER -o INDEX` makes one, and `shapeprint search INDEX QUERY` \
             searches it"
                .into()
        }
        Error::MethodNotIndexed { path, method, .. } => {
            format!("`shapeprint index PATH -o {} --method {method}` adds them", path.display())
        }
        Error::WrongKind { kind: Kind::Image, .. } => {
            "an index made with --method views can be searched by picture".into()
        }
        _ => return None,
    })
}
