// All shapes, or those that words find.

import { ask, url } from "./api.js";
import { card, grid, pageNumber, pager } from "./cards.js";
import { count, empty, heading } from "./dom.js";

const PAGE = 48;

export async function browse({ given, signal, show }) {
  const [text, page] = [given.get("text"), pageNumber(given)];
  const { total, shapes } = await ask("shapes", { text, offset: (page - 1) * PAGE, limit: PAGE }, { signal });
  const title = text ? `${count(total, "shape")} for “${text}”` : count(total, "shape");
  const nothing = total ? "There is no such page." : text ? "No name, folder, label or tag has all of those words." : "This index is empty. Add shapes with shapeprint index.";
  show(
    heading(title, shapes.length > 0 && "Choose “Find similar” on any shape, or drop a file here to search by it."),
    shapes.length ? grid(shapes.map((shape) => card(shape))) : empty(nothing),
    pager(page, Math.ceil(total / PAGE), (page) => url("/", { text, page })));
}
