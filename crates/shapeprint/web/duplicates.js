// Files that hold the same shape.

import { ask, url } from "./api.js";
import { card, grid, pageNumber, pager, underProgress } from "./cards.js";
import { count, element, empty, heading, panel } from "./dom.js";

const PAGE = 24;
const RELATIONS = { mirrored: "Mirror images", rescaled: "Another size", recoloured: "Other colours", borderline: "Nearly the same" };

export async function duplicates(view) {
  const found = await underProgress("duplicates", "Reading and aligning the files…", view, heading("Duplicates"));
  const related = Object.entries(RELATIONS).flatMap(([key, title]) => found[key].map((pair) => [title, pair.names, pair]));
  const sets = [...found.groups.map((names) => ["Same shape", names]), ...related];
  const page = pageNumber(view.given);
  const unread = found.skipped.length ? ` ${count(found.skipped.length, "file")} could not be read.` : "";
  const evidence = new Map(found.pairs.map((pair) => [pair.names[1], pair]));
  const remark = ({ deviation, radius, scale }) =>
    `Deviation ${((100 * deviation) / radius).toFixed(3)}% of the radius${scale === 1 ? "" : `; ${Number(scale.toPrecision(5))} times as large`}`;
  async function member(name, pair) {
    const entry = await ask("shape", { name }, { signal: view.signal });
    return card({ ...entry, remark: pair && remark(pair) });
  }
  async function group([title, names, pair]) {
    const members = names.map((name, place) => member(name, pair ? place > 0 && pair : evidence.get(name)));
    return panel(title, grid(await Promise.all(members)));
  }
  const groups = await Promise.all(sets.slice((page - 1) * PAGE, page * PAGE).map(group));
  view.show(
    heading("Duplicates", `${count(found.groups.length, "group")} of the same shape, and ${count(related.length, "related pair")}, all verified by alignment.${unread}`),
    sets.length ? element("div", { class: "groups" }, groups) : empty("No two files hold the same shape."),
    pager(page, Math.ceil(sets.length / PAGE), (page) => url("/duplicates", { page })));
}
