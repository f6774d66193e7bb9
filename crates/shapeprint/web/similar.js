// Results of a search by a whole shape or by a part of one.

import { ask, url } from "./api.js";
import { card, grid, thumbnail } from "./cards.js";
import { button, element, empty, failure, heading, loading } from "./dom.js";
import { filterForm, givenFilters, sides } from "./sizes.js";

const STEP = 24;

export async function similar({ given, signal, show, go, summary }) {
  const [name, upload, file, only] = ["name", "upload", "file", "only"].map((key) => given.get(key));
  if (!name && !upload) return show(heading("Search by file"), empty("Drop a file here, or choose one with “By file…”."));
  const filters = givenFilters(given);
  const search = { name, upload, only, ...filters, good: given.getAll("good"), bad: given.getAll("bad"), top: parseInt(given.get("top")) || null };
  const address = (changes) => url("/similar", { ...search, file, ...changes });
  const toggled = (list, name) => (list.includes(name) ? list.filter((other) => other !== name) : [...list, name]);
  const title = heading(`Shapes like ${name ?? file ?? "your file"}`, "Mark results as good or bad to refine the search.", { picture: thumbnail({ name, upload }) });
  show(title, loading("Searching…"));

  const top = search.top ?? STEP;
  const isFiltered = Object.values(filters).some(Boolean);
  // A mistyped filter must stay on the page, to be corrected.
  const unlessFiltered = (error) => (isFiltered ? error : Promise.reject(error));
  const [found, query, { counts }] = await Promise.all([
    ask("search", { ...search, top: top + 1, details: true }, { signal }).catch(unlessFiltered),
    name && ask("shape", { name }, { signal }),
    summary,
  ]);
  const form = counts.surfaces > 0 && filterForm(filters, (typed) => go(address({ ...typed, top: null }), "filter"));
  if (found instanceof Error) return show(title, form, failure(found));
  if (query?.dimensions) title.querySelector("h1").after(element("span", { class: "size" }, sides(query)));
  if (counts.images && counts.surfaces) {
    const kinds = [[null, "Everything"], ["surfaces", "Shapes"], ["images", "Images"]];
    title.append(...kinds.map(([kind, text]) => button(text, address({ only: kind }), kind === only ? "primary" : "")));
  }
  const hits = found.filter((hit) => hit.name !== name).slice(0, top);
  const result = (hit, place) => {
    const [id, isGood] = [`good-${hit.name}`, search.good.includes(hit.name)];
    const markGood = () => go(address({ good: toggled(search.good, hit.name) }), id);
    const markBad = () => go(address({ bad: [...search.bad, hit.name], good: search.good.filter((other) => other !== hit.name) }), `bad-${place}`);
    return card({ ...hit, rank: place + 1 },
      hit.kind === query?.kind && hit.kind !== "image" && button("Compare", url("/compare", { source: name, target: hit.name })),
      element("button", { id, class: "good", "aria-pressed": isGood, "aria-label": `${hit.name} is good`, click: markGood }, "✓ Good"),
      element("button", { id: `bad-${place}`, "aria-label": `${hit.name} is bad`, click: markBad }, "✕ Bad"));
  };
  const marks = ["good", "bad"].flatMap((sort) => search[sort].map((marked) =>
    element("a", { class: sort, href: address({ [sort]: toggled(search[sort], marked) }), title: "Remove this mark" }, `${sort}: ${marked} ×`)));
  const more = element("button", { id: "more", click: () => go(address({ top: top + STEP }), "more") }, "More results");
  show(title, form,
    marks.length > 0 && element("p", { class: "marks" }, marks),
    hits.length ? grid(hits.map(result)) : empty(isFiltered ? "No other shape has such a size." : "The index holds nothing else to find."),
    found.length > top && element("p", { class: "pager" }, more));
}

export async function part({ given, signal, show }) {
  const region = Object.fromEntries(["name", "x", "y", "z", "radius"].map((key) => [key, given.get(key)]));
  const title = heading(`Shapes with a part of ${region.name}`, "", { picture: thumbnail({ name: region.name }), actions: button("Change the region", url("/shape", region)) });
  show(title, loading("Searching by part…"));
  const hits = await ask("part", { ...region, top: STEP }, { signal });
  show(title, hits.length ? grid(hits.map((hit) => card(hit))) : empty("No shape has such a part."));
}
