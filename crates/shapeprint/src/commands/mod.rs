//! The commands.

mod align;
mod animation;
mod classify;
mod co_align;
mod completions;
mod convert;
mod demo;
mod describe;
mod diagram;
mod distances;
mod distinction;
mod duplicates;
mod eval;
mod eval_map;
mod export;
mod furniture;
mod geodesic;
mod icon;
mod import;
mod index;
mod info;
mod label;
mod list;
mod match_collection;
mod matching;
mod mean;
mod merge;
mod paint;
mod persistence;
mod remove;
mod robustness;
mod search;
mod search_regions;
mod segment;
mod serve;
mod simplify;
mod spectrum;
mod style;
mod transfer;
mod transform;

#[derive(clap::Subcommand)]
pub enum Command {
    Demo(demo::Demo),
    Info(info::Info),
    Convert(convert::Convert),
    Transform(transform::Transform),
    Paint(paint::Paint),
    Furniture(furniture::Generate),
    Spectrum(spectrum::Spectrum),
    Describe(describe::Describe),
    Geodesic(geodesic::Geodesic),
    Align(align::Align),
    Persistence(persistence::Persistence),
    Diagram(diagram::Diagrams),
    Mean(mean::Average),
    Classify(classify::Classify),
    Match(matching::MatchShapes),
    MatchCollection(match_collection::MatchCollection),
    CoAlign(co_align::CoAlign),
    Label(label::Label),
    Transfer(transfer::Transfer),
    EvalMap(eval_map::EvalMap),
    Segment(segment::Segment),
    Scan(animation::Scan),
    Reconstruct(animation::Reconstruct),
    Index(index::Update),
    List(list::List),
    Remove(remove::Remove),
    Merge(merge::Merge),
    Export(export::Export),
    Import(import::Import),
    Search(search::Search),
    Serve(serve::Serve),
    Distinction(distinction::Distinction),
    Icon(icon::Icon),
    Style(style::Style),
    Simplify(simplify::Simplify),
    Duplicates(duplicates::FindDuplicates),
    Distances(distances::Distances),
    Eval(eval::Eval),
    Robustness(robustness::Benchmark),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Demo(command) => command.run(),
            Self::Info(command) => command.run(),
            Self::Convert(command) => command.run(),
            Self::Transform(command) => command.run(),
            Self::Paint(command) => command.run(),
            Self::Furniture(command) => command.run(),
            Self::Spectrum(command) => command.run(),
            Self::Describe(command) => command.run(),
            Self::Geodesic(command) => command.run(),
            Self::Align(command) => command.run(),
            Self::Persistence(command) => command.run(),
            Self::Diagram(command) => command.run(),
            Self::Mean(command) => command.run(),
            Self::Classify(command) => command.run(),
            Self::Match(command) => command.run(),
            Self::MatchCollection(command) => command.run(),
            Self::CoAlign(command) => command.run(),
            Self::Label(command) => command.run(),
            Self::Transfer(command) => command.run(),
            Self::EvalMap(command) => command.run(),
            Self::Segment(command) => command.run(),
            Self::Scan(command) => command.run(),
            Self::Reconstruct(command) => command.run(),
            Self::Index(command) => command.run(),
            Self::List(command) => command.run(),
            Self::Remove(command) => command.run(),
            Self::Merge(command) => command.run(),
            Self::Export(command) => command.run(),
            Self::Import(command) => command.run(),
            Self::Search(command) => command.run(),
            Self::Serve(command) => command.run(),
            Self::Distinction(command) => command.run(),
            Self::Icon(command) => command.run(),
            Self::Style(command) => command.run(),
            Self::Simplify(command) => command.run(),
            Self::Duplicates(command) => command.run(),
            Self::Distances(command) => command.run(),
            Self::Eval(command) => command.run(),
            Self::Robustness(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}
