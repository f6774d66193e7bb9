//! The JSON that several commands, or a command and the web page, have in common.

use serde_json::{Value, json};
use shapeprint_eval::{Evaluation, Scores, Summary};
use shapeprint_mesh::Motion;
use shapeprint_retrieval::Skipped;

pub fn evaluation_json(evaluation: &Evaluation) -> Value {
    let plain = |scores: &Scores, queries: usize| {
        json!({
            "queries": queries,
            "nearest_neighbour": scores.nearest_neighbour,
            "first_tier": scores.first_tier,
            "second_tier": scores.second_tier,
            "e_measure": scores.e_measure,
            "dcg": scores.dcg,
            "map": scores.average_precision,
            "ndcg": scores.ndcg,
            "bulls_eye": scores.bulls_eye,
        })
    };
    let summary = |summary: &Summary| {
        let mut object = plain(&summary.scores, summary.queries);
        if let Some(graded) = &summary.graded {
            object["graded"] = json!({
                "average_dynamic_recall": graded.average_dynamic_recall,
                "ndcg": graded.ndcg,
                "ndcg_curve": graded.ndcg_curve,
                "family": plain(&graded.family, summary.queries),
            });
        }
        object
    };
    let classes = evaluation.classes.iter().map(|(name, class)| (name, summary(class)));
    json!({
        "micro": summary(&evaluation.micro),
        "macro": summary(&evaluation.macro_average),
        "classes": Value::from_iter(classes),
    })
}

/// The rows of a motion's 4 × 4 matrix.
pub fn matrix(motion: &Motion) -> [[f64; 4]; 4] {
    let linear = motion.rotation * motion.scale;
    let row = |i: usize| [linear[(i, 0)], linear[(i, 1)], linear[(i, 2)], motion.translation[i]];
    [row(0), row(1), row(2), [0.0, 0.0, 0.0, 1.0]]
}

/// JSON has no infinity, so it becomes the text "inf" or "-inf".
pub fn number(value: f64) -> Value {
    if value.is_finite() { json!(value) } else { json!(value.to_string()) }
}

pub fn skipped_json(files: &[Skipped]) -> Value {
    let file =
        |file: &Skipped| json!({ "path": file.path.to_string_lossy(), "message": file.message });
    files.iter().map(file).collect()
}
