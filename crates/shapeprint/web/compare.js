// Two shapes in matching colours.

import { ask, url } from "./api.js";
import { drawing, element, heading, loading, note, panel } from "./dom.js";
import { Viewer } from "./viewer.js";

export async function compare({ given, signal, show }) {
  const [source, target] = [given.get("source"), given.get("target")];
  const title = heading(`${source} and ${target}`, "Points that correspond have the same colour.");
  show(title, loading("Matching…"));
  const match = await ask("match", { source, target }, { signal });
  if (match.svg) return show(title, panel("", drawing(match.svg, "The two outlines, with their matching points")));

  const side = async (name, colours) => {
    const viewer = new Viewer(await ask("mesh", { name }, { signal }), name, signal);
    viewer.paint(colours);
    return panel(element("a", { href: url("/shape", { name }) }, name), viewer.canvas);
  };
  const sides = await Promise.all([side(source, match.source), side(target, match.target)]);
  const confidence = `Confidence ${Math.round(100 * match.confidence)}%. It is low where the two are not one shape in two poses.`;
  show(title, element("div", { class: "halves" }, sides), note(confidence));
}
