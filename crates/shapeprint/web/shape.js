// One shape: to turn, colour, measure and annotate.

import { ask, url } from "./api.js";
import { thumbnail } from "./cards.js";
import { button, element, heading, note, panel, pending, table } from "./dom.js";
import { amount, sides } from "./sizes.js";
import { Viewer } from "./viewer.js";

export async function shape(view) {
  const { signal, show } = view;
  const name = view.given.get("name");
  const [entry, summary] = await Promise.all([ask("shape", { name }, { signal }), view.summary]);
  const isSurface = entry.kind === "surface";
  const picture = isSurface
    ? pending("Loading the shape…", ask("mesh", { name }, { signal }).then((mesh) => surface(name, mesh, summary, view)))
    : element("img", { src: thumbnail({ name }), alt: name });
  const whereabouts = [entry.path, entry.missing && "The file was missing at the last update."].filter(Boolean).join(" · ");
  show(
    heading(name, whereabouts, { actions: button("Find similar", url("/similar", { name }), "primary") }),
    element("div", { class: "columns" },
      panel("", picture),
      element("div", {},
        panel("Label and tags", summary.editable ? editor(entry, summary) : table([["Label", entry.label ?? "None"], ["Tags", entry.tags.join(", ") || "None"]])),
        isSurface && panel("Measurements", pending("Measuring…", ask("measurements", { name }, { signal }).then(measurements))))));
}

function surface(name, mesh, { methods }, { given, signal, go, remember }) {
  const viewer = new Viewer(mesh, name, signal);
  const hasDistinction = methods.includes("parts");
  const hasParts = hasDistinction && mesh.triangles.length > 0;
  const state = { name, colour: given.get("colour") };
  const status = element("p", { class: "note", role: "status" });
  const change = (changes) => remember(url("/shape", Object.assign(state, changes)));

  const choices = [["", "Its own"], ["hks", "Heat kernel signature"], hasDistinction && ["distinction", "Distinction"]].filter(Boolean);
  const colour = element("select", { change: paint }, choices.map(([value, text]) => element("option", { value }, text)));
  colour.value = choices.some(([value]) => value === state.colour) ? state.colour : "";
  async function paint() {
    const by = colour.value;
    change({ colour: by || null });
    status.textContent = by && "Computing colours…";
    const painted = by ? await ask("colours", { name, by }, { signal }).catch((error) => ({ error })) : {};
    if (colour.value !== by) return;
    viewer.paint(painted.colours);
    status.textContent = painted.error?.message ?? (by && "Yellow is high, and dark blue is low.");
  }

  const size = element("input", { type: "range", min: 0.15, max: 1, step: 0.05, value: Number(given.get("radius")) / viewer.radius || 0.4, input: () => pick(viewer.region?.centre) });
  const search = element("button", { disabled: "", click: () => go(url("/part", { ...state, colour: null })) }, "Search by this part");
  function pick(centre) {
    if (!centre) return;
    const [[x, y, z], radius] = [centre, size.value * viewer.radius];
    viewer.mark({ centre, radius });
    change({ x, y, z, radius });
    search.disabled = false;
  }
  if (hasParts) {
    viewer.onPick = pick;
    const centre = ["x", "y", "z"].map((key) => parseFloat(given.get(key)));
    if (centre.every(Number.isFinite)) pick(centre);
  }
  if (colour.value) paint();
  return element("div", {},
    viewer.canvas,
    element("div", { class: "tools" }, element("label", {}, "Colour", colour), hasParts && [element("label", {}, "Region", size), search]),
    status,
    note("Drag or use the arrow keys to turn; scroll, pinch or press + and − to zoom.", hasParts && " Click, or press Enter for the middle, to pick a region."));
}

function measurements({ vertices, triangles, components, unit, dimensions, area, volume, defects, from }) {
  const facts = [
    ...Object.entries({ Vertices: vertices, Triangles: triangles, Components: components }).map(([name, value]) => [name, value.toLocaleString("en")]),
    ["Unit", unit ?? "Not stated"],
    ["Size", dimensions ? sides({ dimensions, unit }) : "None"],
    ["Area", amount(area, unit, "²")],
    ["Volume", volume === null ? "Not closed" : amount(volume, unit, "³")],
  ];
  const sentence = (key) => key[0].toUpperCase() + key.slice(1).replaceAll("_", " ");
  const faults = Object.entries(defects).filter(([, found]) => found).map(([key, found]) => [sentence(key), found.toLocaleString("en")]);
  return element("div", {},
    table([...facts, ...(faults.length ? faults : [["Defects", "None"]])]),
    from === "copy" && note("The file is gone or has changed, so these are of the index's compact copy."));
}

function editor({ name, label, tags }, { needs_token }) {
  const field = (text, input) => element("label", {}, text, input);
  const labelField = element("input", { value: label ?? "", maxlength: 200 });
  const tagsField = element("input", { value: tags.join(", ") });
  const token = element("input", { type: "password", autocomplete: "off", value: sessionStorage.getItem("token") ?? "" });
  const status = element("output");
  async function save(event) {
    event.preventDefault();
    status.value = "Saving…";
    status.className = "";
    // Tags that were set by other means may hold commas.
    const typed = tagsField.value === tags.join(", ") ? tags : tagsField.value.split(",");
    const headers = { "content-type": "application/json", ...(needs_token && { authorization: `Bearer ${token.value}` }) };
    try {
      const saved = await ask("shape", { name }, { method: "PUT", headers, body: JSON.stringify({ label: labelField.value, tags: typed }) });
      tags = saved.tags;
      [labelField.value, tagsField.value, status.value] = [saved.label ?? "", tags.join(", "), "Saved"];
      if (needs_token) sessionStorage.setItem("token", token.value);
    } catch (error) {
      [status.value, status.className] = [`Not saved: ${error.message}`, "failed"];
    }
  }
  return element("form", { class: "edit", submit: save, input: () => (status.value = "") },
    field("Label", labelField), field("Tags, with commas between", tagsField), needs_token && field("Token", token),
    element("button", {}, "Save"), status);
}
