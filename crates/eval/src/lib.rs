//! Retrieval and correspondence scores, label files, distance matrices and plots.
//!
//! [`Labels`] are names with classes, from a `.cla` file, a table or folder names.
//! [`Labels::match_names`] ties them to a collection's shapes and gives a [`GroundTruth`], and
//! [`GroundTruth::new`] makes one from a class for each row.
//! [`evaluate`] scores a distance matrix against that, and [`evaluate_rows`] does so one row at a
//! time. The [`Evaluation`] holds [`Scores`], and [`Curve`]s for [`precision_recall_svg`].
//! [`class_scores_svg`] and [`TierImage`] show which classes go wrong, and how. Where classes
//! come in families, [`GroundTruth::graded`] adds [`Graded`] scores and curves for [`ndcg_svg`].
//!
//! A map between two surfaces is scored by [`geodesic_errors`], [`coverage`] and [`distortion`],
//! which ask a callback for distances. [`read_vts`] and [`read_vertex_pairs`] read ground truth.
//! Matrices are those of [`ndarray`], which is re-exported.
//!
//! ```
//! use shapeprint_eval::{Labels, evaluate, ndarray::Array2, precision_recall_svg};
//!
//! let names = ["m1.off", "m2.off", "m3.off", "m4.off", "m5.off", "m6.off"];
//! let labels = Labels::parse("PSB 1  2 6  cup 0 3  1 2 3  vase 0 3  4 5 6", "classes.cla")?;
//! let truth = labels.match_names(&names).truth;
//!
//! let heights = [1.0_f32, 1.1, 1.3, 3.0, 3.2, 3.5];
//! let distances = Array2::from_shape_fn((6, 6), |(i, j)| (heights[i] - heights[j]).abs());
//! let evaluation = evaluate(distances.view(), &truth)?;
//! assert_eq!(evaluation.micro.scores.first_tier, 1.0);
//!
//! let svg = precision_recall_svg(&[("height", &evaluation.micro.curve)]);
//! assert!(svg.starts_with("<svg"));
//! # Ok::<(), shapeprint_eval::Error>(())
//! ```

mod correspondence;
mod curve;
mod error;
mod evaluation;
mod graded;
mod ground_truth;
mod labels;
mod matrix_file;
mod matrix_table;
mod number_table;
mod numbers;
mod plot;
mod ranking;
mod rows;
mod scores;
mod table_writer;
mod text_file;

pub use correspondence::{
    GeodesicErrors, Numbering, coverage, distortion, geodesic_errors, read_map, read_vertex_pairs,
    read_vts,
};
pub use curve::Curve;
pub use error::Error;
pub use evaluation::{Evaluation, QueryScores, Summary, evaluate, evaluate_rows};
pub use graded::Graded;
pub use ground_truth::{GroundTruth, MISCELLANEOUS};
pub use labels::{
    Ambiguity, Answer, Answers, Category, Label, Labels, MatchedAnswers, Matching, SeveralLabels,
    SeveralMatched,
};
pub use matrix_file::{evaluate_matrix_file, read_matrix, write_matrix};
pub use matrix_table::{read_matrix_table, write_matrix_table};
pub use ndarray;
pub use number_table::NumberTable;
pub use plot::{
    TierImage, class_scores_svg, error_curves_svg, ndcg_svg, precision_recall_svg, tier_images_svg,
};
pub use scores::{Scores, average_precision};
pub use table_writer::{Cell, TableWriter, unguarded};
pub use text_file::read_text;
