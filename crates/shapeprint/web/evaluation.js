// How well the index's method finds each shape's class.

import { underProgress } from "./cards.js";
import { count, drawing, element, heading, panel, table } from "./dom.js";

const SCORES = { nearest_neighbour: "Nearest neighbour", first_tier: "First tier", second_tier: "Second tier", e_measure: "E-measure", dcg: "Discounted cumulative gain", map: "Mean average precision" };

export async function evaluation(view) {
  const found = await underProgress("evaluation", "Searching with every labelled shape…", view, heading("Evaluation"));
  const { plain, reranked, teachers } = found;
  const columns = Object.entries({ Plain: plain, "Re-ranked": reranked }).filter(([, scores]) => scores);
  const rows = Object.entries(SCORES).map(([key, name]) => [name, ...columns.map(([, { micro }]) => (100 * micro[key]).toFixed(1))]);
  const plot = (title, svg) => element("section", { class: "panel plot" }, element("h2", {}, title), drawing(svg, title));
  const caveat = teachers ? ` The method learned from the labels of ${count(teachers, "shape")} among them, which flatters these scores.` : "";
  view.show(
    heading("Evaluation", `${count(plain.micro.queries, "shape")} searched for among the rest, with classes from the ${found.classes_from}.${caveat}`),
    element("div", { class: "halves" }, panel("Scores", table(rows, ["Per cent", ...columns.map(([name]) => name)])), plot("Precision and recall", found.precision_recall)),
    plot("First tier by class", found.class_scores));
}
