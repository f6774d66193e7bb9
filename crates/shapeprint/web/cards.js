// Grids of shapes.

import { poll, url } from "./api.js";
import { button, element, loading } from "./dom.js";
import { amount, sides } from "./sizes.js";

export const thumbnail = (subject) => url("/api/thumbnail", subject);

export function card({ name, label, missing, rank, distance, dimensions, unit, area, volume, mirrored, remark }, ...actions) {
  const split = name.lastIndexOf("/");
  const folder = name.slice(0, Math.max(split, 0));
  const details = [...new Set([label, folder, missing && "file missing"])].filter(Boolean).join(" · ");
  const lines = [rank && area && `Area ${amount(area, unit, "²")}`, rank && volume && `Volume ${amount(volume, unit, "³")}`, remark, details];
  const picture = element("img", { src: thumbnail({ name }), alt: "", loading: "lazy" });
  return element("li", { class: "card" },
    rank && element("span", { class: "rank" }, element("span", {}, `#${rank}`), element("span", { title: "Distance" }, distance.toPrecision(3))),
    element("a", { href: url("/shape", { name }), title: name }, picture, element("b", {}, name.slice(split + 1))),
    mirrored && element("span", { class: "badge" }, "Mirror image"),
    dimensions && element("span", { class: "size" }, sides({ dimensions, unit })),
    element("small", {}, lines.filter(Boolean).map((line) => element("span", {}, line))),
    element("div", { class: "actions" }, button("Find similar", url("/similar", { name })), actions));
}

export const grid = (cards) => element("ul", { class: "grid" }, cards);

export const pageNumber = (given) => Math.max(1, parseInt(given.get("page")) || 1);

export function pager(page, pages, link) {
  if (pages < 2) return "";
  return element("nav", { class: "pager", "aria-label": "Pages" },
    page > 1 && button("Previous", link(Math.min(page - 1, pages))),
    `Page ${page.toLocaleString("en")} of ${pages.toLocaleString("en")}`,
    page < pages && button("Next", link(page + 1)));
}

/** Waits for work on the whole collection under a progress bar. */
export function underProgress(route, text, { signal, show }, title) {
  const [state, bar] = [loading(text), element("progress", { "aria-label": text })];
  state.append(bar);
  show(title, state);
  return poll(route, signal, ({ done, total }) => total && Object.assign(bar, { max: total, value: done }));
}
