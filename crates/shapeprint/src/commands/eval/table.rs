//! Scores as text and as JSON.

use std::collections::HashMap;

use anyhow::Result;
use serde_json::{Value, json};
use shapeprint_eval::{Evaluation, Summary};

use super::contender::Contender;
use crate::{
    console::{self, print_table},
    json::evaluation_json,
};

/// The heading and the two averages of [`table`].
pub const AVERAGE_ROWS: usize = 3;

/// Percentages: a heading, the two averages, then each class.
pub fn table(evaluation: &Evaluation) -> Vec<Vec<String>> {
    let averages = [("micro", &evaluation.micro), ("macro", &evaluation.macro_average)];
    let classes = evaluation.classes.iter().map(|(name, summary)| (name.as_str(), summary));
    let rows = averages.into_iter().chain(classes).map(|(name, summary)| row(name, summary));
    std::iter::once(heading(evaluation)).chain(rows).collect()
}

fn columns(summary: &Summary) -> impl Iterator<Item = (&'static str, f64)> {
    let graded = summary.graded.iter().flat_map(|graded| {
        let (recall, family) = (graded.average_dynamic_recall, graded.family.first_tier);
        [("ADR", recall), ("graded NDCG", graded.ndcg), ("family FT", family)]
    });
    summary.scores.named().into_iter().chain(graded)
}

fn heading(evaluation: &Evaluation) -> Vec<String> {
    let scores = columns(&evaluation.micro).map(|(name, _)| name);
    ["", "queries"].into_iter().chain(scores).map(String::from).collect()
}

fn row(name: &str, summary: &Summary) -> Vec<String> {
    let scores = columns(summary).map(|(_, score)| percentage(score));
    [console::printable(name), summary.queries.to_string()].into_iter().chain(scores).collect()
}

fn percentage(score: f64) -> String {
    format!("{:.1}", 100.0 * score)
}

/// A row of micro averages and costs for each contender, and on request each class's first tier.
pub fn print_comparison(contenders: &[Contender], with_classes: bool) -> Result<()> {
    let has_costs = contenders.iter().any(|contender| contender.costs.is_some());
    let cost_headings = ["bytes", "build ms", "compare ns"].into_iter().filter(|_| has_costs);
    let mut rows = vec![heading(&contenders[0].evaluation)];
    rows[0].extend(cost_headings.map(String::from));
    for contender in contenders {
        let cell = |(cost, (unit, digits)): (Option<f64>, (f64, usize))| {
            cost.map_or("-".into(), |cost| format!("{:.digits$}", cost * unit))
        };
        let costs = costs(contender).into_iter().zip([(1.0, 0), (1e3, 1), (1e9, 0)]);
        let mut cells = row(&contender.name, &contender.evaluation.micro);
        cells.extend(costs.filter(|_| has_costs).map(cell));
        rows.push(cells);
    }
    print_table(&rows)?;
    if !with_classes {
        return Ok(());
    }

    let names = contenders.iter().map(|contender| console::printable(&contender.name));
    let mut rows: Vec<Vec<_>> = vec![["first tier".into()].into_iter().chain(names).collect()];
    let mut places = HashMap::new();
    for (column, contender) in (1..).zip(contenders) {
        for (class, summary) in &contender.evaluation.classes {
            let place = *places.entry(class).or_insert_with(|| {
                let blanks = contenders.iter().map(|_| "-".into());
                rows.push([console::printable(class)].into_iter().chain(blanks).collect());
                rows.len() - 1
            });
            rows[place][column] = percentage(summary.scores.first_tier);
        }
    }
    console::print(|out| writeln!(out))?;
    print_table(&rows)
}

/// The signature's bytes, and the seconds to build one and to compare two.
fn costs(contender: &Contender) -> [Option<f64>; 3] {
    contender.costs.map_or([None; 3], |costs| {
        [Some(costs.signature_bytes), costs.build_seconds, costs.compare_seconds]
    })
}

pub fn comparison_json(contenders: &[Contender]) -> Value {
    let object = |contender: &Contender| {
        let mut object = evaluation_json(&contender.evaluation);
        object["name"] = json!(contender.name);
        let keys = ["signature_bytes", "build_seconds", "compare_seconds"];
        keys.into_iter().zip(costs(contender)).for_each(|(key, cost)| object[key] = json!(cost));
        object
    };
    contenders.iter().map(object).collect()
}
