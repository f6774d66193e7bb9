mod outlines;
mod page;
mod partial;
mod sparse;

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow, ensure};
use serde_json::json;
use shapeprint_eval::{Numbering, read_vertex_pairs};
use shapeprint_matching::{
    DenseMethod, Error, Match, MatchOptions, Mirror, PointMap, Sharing, Side, SparseMethod,
    match_shapes, match_sparsely,
};
use shapeprint_mesh::{Handedness, Mesh};
use shapeprint_mesh_io::ReadOptions;
use shapeprint_retrieval::Kind;

use self::outlines::OutlineOptions;
use crate::{Usage, console, inputs, numpy, output::Output};

/// Poses of one shape score about 0.7, a gorilla and a person 0.6, and a cat and a person under 0.5.
const DOUBTFUL: f64 = 0.5;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Method {
    /// Bend one shape onto the other. Suits poses, unlike builds, and limbs that touch
    Elastic,
    /// A functional map from wave kernel signatures, refined by ZoomOut
    Zoomout,
    /// Keep geodesic distances, with landmarks from an eigenvector of their agreement
    Spectral,
    /// Keep geodesic distances, with landmarks drawn at random
    Ransac,
    /// Keep geodesic distances, with the least ambiguous landmarks first
    Planned,
}

impl Method {
    fn sparse(self) -> Option<SparseMethod> {
        match self {
            Self::Elastic | Self::Zoomout => None,
            Self::Spectral => Some(SparseMethod::Spectral),
            Self::Ransac => Some(SparseMethod::Ransac),
            Self::Planned => Some(SparseMethod::Planned),
        }
    }
}

/// Find, for each vertex of one shape, the corresponding vertex of another
///
/// The shapes may differ in pose, position, orientation, scale and meshing. Two silhouettes or CSV
/// outlines are matched along their curves, and -o then takes .svg, .csv or .txt.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint match sitting.off standing.off -o map.txt --html map.html
  shapeprint match left.ply right.ply -o map.txt --allow-mirror --landmarks pairs.txt
  shapeprint match --partial scan.ply whole.off -o map.txt --region region.txt
  shapeprint match a.png b.csv -o matching.svg")]
pub struct MatchShapes {
    /// The mesh, point cloud or outline that the map starts from
    source: PathBuf,
    /// The one that it arrives on
    target: PathBuf,
    /// Line i is the target vertex of source vertex i, counted from 0, or -1 for no match [default:
    /// standard output, unless --json or --html is given]
    #[arg(short, long, value_name = "MAP.txt")]
    output: Option<PathBuf>,
    /// How to match
    #[arg(long, value_enum, default_value = "elastic")]
    method: Method,
    /// Known matches: a source vertex and a target vertex on each line, counted from 0
    #[arg(long, value_name = "FILE")]
    landmarks: Option<PathBuf>,
    /// Use no target vertex twice; if the source has more vertices, the surplus has no match
    #[arg(long)]
    bijective: bool,
    /// Let the target be the source's mirror image, as a right bone is a left one's
    #[arg(long)]
    allow_mirror: bool,
    /// Write a confidence from 0 to 1 for each source vertex, as .txt or .npy
    #[arg(long, value_name = "FILE")]
    confidence: Option<PathBuf>,
    /// Write a page that shows the shapes in matching colours
    #[arg(long, value_name = "F.html")]
    html: Option<PathBuf>,
    /// Print a summary as JSON, with the map if -o is not given
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    partial: partial::Partial,
    #[command(flatten)]
    sparse: sparse::Sparse,
    #[command(flatten)]
    outlines: OutlineOptions,
}

impl MatchShapes {
    pub fn run(self) -> Result<()> {
        self.check_method()?;
        let files = [&*self.source, &*self.target];
        if files.iter().any(|file| Kind::of_file(file).contains(&Kind::Outline)) {
            let has_files =
                [&self.landmarks, &self.confidence, &self.html].iter().any(|f| f.is_some());
            let misuse = "--method, --landmarks, --bijective, --partial, --confidence and --html are for meshes";
            let is_plain = matches!(self.method, Method::Elastic)
                && !has_files
                && !self.bijective
                && !self.partial.is_asked;
            ensure!(is_plain, Usage(misuse.into()));
            return self.outlines.run(files, self.output.as_deref(), self.json);
        }
        let misuse = "--samples, --feature and --no-mirror are for outlines";
        ensure!(self.outlines == OutlineOptions::default(), Usage(misuse.into()));
        self.match_surfaces()
    }

    fn match_surfaces(self) -> Result<()> {
        let output = self.output_at(&self.output, &["txt", "csv", "tsv"])?;
        let confidence = self.output_at(&self.confidence, &["txt", "npy"])?;
        let html = self.output_at(&self.html, &["html"])?;
        let region = self.output_at(&self.partial.region, &["txt", "npy"])?;
        let files = [&self.output, &self.confidence, &self.partial.region].into_iter().flatten();
        let files: Vec<_> = files.filter_map(|path| std::path::absolute(path).ok()).collect();
        if (1..files.len()).any(|later| files[..later].contains(&files[later])) {
            let message = "the map, the confidence and the region need a file each";
            return Err(Usage(message.into()).into());
        }

        let paths = [&*self.source, &*self.target];
        let [source, target] = read_pair(paths, &ReadOptions::WITHOUT_TEXTURES)?;
        let options = self.options([&source, &target])?;
        let found = if self.partial.is_asked {
            let found = self.partial.solve([&source, &target], options);
            found.map(|(found, place)| (found, Some(place)))
        } else {
            self.solve(&source, &target, options).map(|found| (found, None))
        };
        let (Match { map, handedness }, place) = found.map_err(|error| self.explain(error))?;
        if let Some((file, place)) = region.zip(place.as_ref()) {
            place.write_region(&file)?;
        }
        if let Some(output) = &output {
            output.write(|out| map.write(out))?;
        }
        if let Some(file) = confidence {
            write_confidence(&file, map.confidence().unwrap_or_default())?;
        }
        if let Some(html) = &html {
            html.write_text(&page::page(paths, [&source, &target], &map, place.as_ref())?)?;
        }
        if self.json {
            self.print_json(&map, handedness, place.as_ref())
        } else if output.is_none() && html.is_none() {
            console::print(|out| map.write(out))
        } else {
            let mirrored =
                if handedness == Handedness::Mirrored { ", as a mirror image" } else { "" };
            console::print(|out| writeln!(out, "{}{mirrored}", summary(&map, place.as_ref())))
        }
    }

    fn check_method(&self) -> Result<(), crate::Usage> {
        let misfit = match self.method.sparse() {
            Some(_) if self.bijective => "--bijective needs --method elastic or zoomout",
            None if self.sparse != sparse::Sparse::default() => {
                "--trials, --distances and --seed need --method spectral, ransac or planned"
            }
            _ => return Ok(()),
        };
        Err(crate::Usage(misfit.into()))
    }

    fn output_at<'a>(
        &self,
        path: &'a Option<PathBuf>,
        extensions: &[&'a str],
    ) -> Result<Option<Output<'a>>> {
        let inputs = [&self.source, &self.target].into_iter().chain(&self.landmarks);
        Output::optional(path.as_deref(), extensions, inputs.map(|p| &**p))
    }

    fn options(&self, shapes: [&Mesh; 2]) -> Result<MatchOptions> {
        let counts = shapes.map(|shape| shape.positions().len());
        let landmarks = match &self.landmarks {
            Some(path) => read_vertex_pairs(path, Numbering::FromZero, counts)?,
            None => Vec::new(),
        };
        Ok(MatchOptions {
            method: match self.method {
                Method::Zoomout => DenseMethod::ZoomOut,
                _ => DenseMethod::Elastic,
            },
            landmarks,
            mirror: if self.allow_mirror { Mirror::Allowed } else { Mirror::Forbidden },
            sharing: if self.bijective { Sharing::OneToOne } else { Sharing::ManyToOne },
        })
    }

    fn solve(&self, source: &Mesh, target: &Mesh, options: MatchOptions) -> Result<Match, Error> {
        let spinner = console::spinner("matching");
        let found = match self.method.sparse() {
            Some(method) => match_sparsely(source, target, &self.sparse.options(method, options)),
            None => match_shapes(source, target, &options),
        };
        drop(spinner);
        found.inspect(|found| warn_if_doubtful(&found.map))
    }

    /// Names the file that an error is about.
    fn explain(&self, error: Error) -> anyhow::Error {
        match (error, &self.landmarks) {
            (error @ (Error::LandmarkTwice { .. } | Error::LandmarkApart { .. }), Some(path)) => {
                anyhow!("{}: {error}", path.display())
            }
            (error @ (Error::PartLarger | Error::BadOption { .. }), _) if self.partial.is_asked => {
                let advice = if self.partial.same_scale { "; check the units too" } else { "" };
                anyhow!("{}: {error}{advice}", self.source.display())
            }
            (error, _) => with_file(error, [&self.source, &self.target]),
        }
    }

    fn print_json(
        &self,
        map: &PointMap,
        handedness: Handedness,
        place: Option<&partial::Place>,
    ) -> Result<()> {
        let mut summary = json!({
            "source": self.source.to_string_lossy(),
            "target": self.target.to_string_lossy(),
            "source_vertices": map.source_count(),
            "target_vertices": map.target_count(),
            "matched": map.pairs().count(),
            "confidence": map.mean_confidence(),
            "mirrored": handedness == Handedness::Mirrored,
        });
        if let Some(place) = place {
            summary["share"] = place.share.into();
            summary["region_vertices"] =
                place.region.iter().filter(|&&inside| inside).count().into();
        }
        if self.output.is_none() {
            summary["map"] = map.targets().iter().map(|to| to.map_or(-1, i64::from)).collect();
        }
        console::print_json(&summary)
    }
}

pub fn read_pair([source, target]: [&Path; 2], options: &ReadOptions) -> Result<[Mesh; 2]> {
    Ok([inputs::shape(source, options)?, inputs::shape(target, options)?])
}

/// Names the file, if the error is about one of the shapes.
pub fn with_file(error: Error, [source, target]: [&Path; 2]) -> anyhow::Error {
    match error {
        Error::Shape { side: Side::Source, cause } => anyhow!("{}: {cause}", source.display()),
        Error::Shape { side: Side::Target, cause } => anyhow!("{}: {cause}", target.display()),
        other => other.into(),
    }
}

pub fn warn_if_doubtful(map: &PointMap) {
    if let Some(mean) = map.mean_confidence().filter(|&mean| mean < DOUBTFUL) {
        console::warn(format_args!(
            "low confidence, {mean:.2}: the shapes may be unrelated, partial or mirror images"
        ));
    }
}

fn summary(map: &PointMap, place: Option<&partial::Place>) -> String {
    let share = place
        .map(|place| format!(" to {:.0}% of the target", 100.0 * place.share))
        .unwrap_or_default();
    let confidence = map.mean_confidence().map(|mean| format!(", with confidence {mean:.2}"));
    let (matched, all) = (map.pairs().count(), map.source_count());
    format!("Matched {matched} of {all} source vertices{share}{}", confidence.unwrap_or_default())
}

fn write_confidence(file: &Output, values: &[f32]) -> Result<()> {
    file.write(|out| match file.extension {
        "npy" => numpy::write_npy(out, &[values.len()], values.iter().copied()),
        _ => values.iter().try_for_each(|value| writeln!(out, "{value:.3}")),
    })
}
