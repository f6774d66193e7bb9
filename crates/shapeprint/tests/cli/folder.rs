//! A scratch folder in which the binary runs.

use std::{
    fs,
    io::Write,
    path::PathBuf,
    process::{Command, Output},
};

use serde_json::Value;
use shapeprint_mesh::{Mesh, Point, primitives};
use tempfile::TempDir;
use zip::{ZipWriter, write::SimpleFileOptions};

pub const BINARY: &str = env!("CARGO_BIN_EXE_shapeprint");

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// `shapes/ball/m0.off`, `shapes/ring/m1.off`, `shapes/ball/m2.off` and so on, all different.
    pub fn with_shapes(count: u32) -> Self {
        let folder = Self::new();
        for number in 0..count {
            let (class, shape) = match number % 2 {
                0 => ("ball", primitives::sphere(3)),
                _ => ("ring", primitives::torus(16)),
            };
            let stretch = 1.05 + 0.1 * f64::from(number) / f64::from(count);
            let shape = shape.map_positions(|p| Point::new(p.x * stretch, p.y, p.z)).unwrap();
            folder.add(&format!("shapes/{class}/m{number}.off"), &shape);
        }
        folder
    }

    /// Eight shapes, indexed in `i`.
    pub fn indexed() -> Self {
        let folder = Self::with_shapes(8);
        folder.run("index shapes -o i");
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn add(&self, name: &str, shape: &Mesh) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        shapeprint_mesh_io::write(self.path(name), shape).unwrap();
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn shape(&self, name: &str) -> Mesh {
        shapeprint_mesh_io::read(self.path(name)).unwrap()
    }

    /// Writes a zip file.
    pub fn pack(&self, name: &str, members: &[(&str, impl AsRef<[u8]>)]) {
        let mut zip = ZipWriter::new(fs::File::create(self.path(name)).unwrap());
        for (member, bytes) in members {
            zip.start_file(member, SimpleFileOptions::default()).unwrap();
            zip.write_all(bytes.as_ref()).unwrap();
        }
        zip.finish().unwrap();
    }

    /// `arguments` are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    /// Standard output and standard error of a run that must end with `status`.
    #[track_caller]
    pub fn expect(&self, status: i32, arguments: &str) -> (String, String) {
        let Output { status: found, stdout, stderr } = self.command(arguments).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(found.code(), Some(status), "{arguments}: {stderr}");
        (stdout, stderr)
    }

    #[track_caller]
    pub fn run(&self, arguments: &str) -> String {
        self.expect(0, arguments).0
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json"))).unwrap()
    }

    /// Expects `status`, no results, and `message` among the errors.
    #[track_caller]
    pub fn refuses(&self, status: i32, arguments: &str, message: &str) {
        let (stdout, stderr) = self.expect(status, arguments);
        assert!(stdout.is_empty() && stderr.contains(message), "{arguments}: {stdout}{stderr}");
    }
}

/// The shape and the numbers of a `.npy` file.
pub fn array<T: npyz::Deserialize>(bytes: impl std::io::Read) -> (Vec<u64>, Vec<T>) {
    let file = npyz::NpyFile::new(bytes).unwrap();
    (file.shape().into(), file.into_vec().unwrap())
}
