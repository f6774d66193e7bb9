// Files that hold the same shape.

import { url } from "./api.js";
import { card, grid, pageNumber, pager, underProgress } from "./cards.js";
import { count, element, empty, heading, panel } from "./dom.js";

const PAGE = 24;
const RELATIONS = { mirrored: "Mirror images", rescaled: "Another size", recoloured: "Other colours", borderline: "Nearly the same" };

export async function duplicates(view) {
  const found = await underProgress("duplicates", "Reading and aligning the files…", view, heading("Duplicates"));
  const related = Object.entries(RELATIONS).flatMap(([key, title]) => found[key].map(({ names }) => [title, names]));
  const sets = [...found.groups.map((names) => ["Same shape", names]), ...related];
  const page = pageNumber(view.given);
  const unread = found.skipped.length ? ` ${count(found.skipped.length, "file")} could not be read.` : "";
  const group = ([title, names]) => panel(title, grid(names.map((name) => card({ name }))));
  view.show(
    heading("Duplicates", `${count(found.groups.length, "group")} of the same shape, and ${count(related.length, "related pair")}, all verified by alignment.${unread}`),
    sets.length ? element("div", { class: "groups" }, sets.slice((page - 1) * PAGE, page * PAGE).map(group)) : empty("No two files hold the same shape."),
    pager(page, Math.ceil(sets.length / PAGE), (page) => url("/duplicates", { page })));
}
