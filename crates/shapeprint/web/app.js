// Routing, and the controls at the top of every view.

import { ask, url } from "./api.js";
import { browse } from "./browse.js";
import { compare } from "./compare.js";
import { button, element, failure, heading, loading } from "./dom.js";
import { duplicates } from "./duplicates.js";
import { evaluation } from "./evaluation.js";
import { shape } from "./shape.js";
import { part, similar } from "./similar.js";

const VIEWS = { "/": browse, "/similar": similar, "/shape": shape, "/part": part, "/compare": compare, "/duplicates": duplicates, "/evaluation": evaluation };
const EXTENSIONS = { surface: ".off,.obj,.ply,.stl,.xyz,.gltf,.glb,.3mf,.vtk,.gii,.surf,.pial,.white,.binvox", outline: ".png,.gif,.jpg,.jpeg,.bmp,.csv", image: ".png,.gif,.jpg,.jpeg,.bmp" };
const [main, form, file, drop] = ["view", "find", "file", "drop"].map((id) => document.getElementById(id));
let visit = new AbortController();
let shown;

/** Ends the present view, and gives the next one its tools. */
function begin(text) {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const show = (...nodes) => signal.aborted || main.replaceChildren(...nodes.filter(Boolean));
  show(loading(text));
  const summary = ask("index", {}, { signal });
  summary.then(offer, () => {});
  return { signal, show, summary, go, remember, given: new URLSearchParams(location.search) };
}

function offer({ counts, kinds }) {
  const links = [["/", "Shapes"], counts.surfaces > 1 && ["/duplicates", "Duplicates"], counts.labelled + counts.in_folders > 1 && ["/evaluation", "Evaluation"]];
  const link = ([href, text]) => element("a", { href, "aria-current": href === location.pathname ? "page" : undefined }, text);
  document.querySelector("header nav").replaceChildren(...links.filter(Boolean).map(link));
  file.accept = kinds.map((kind) => EXTENSIONS[kind]).join();
}

async function render({ scroll = 0, focus } = {}) {
  const view = begin("Loading…");
  shown = location.pathname + location.search;
  form.elements.text.value = view.given.get("text") ?? "";
  try {
    await VIEWS[location.pathname](view);
  } catch (error) {
    view.show(heading("That did not work", "", { actions: button("Try again", location.pathname + location.search) }), failure(error));
  }
  if (view.signal.aborted) return;
  scrollTo(0, scroll);
  if (focus !== undefined && !document.activeElement.closest("header form")) {
    (document.getElementById(focus) ?? main).focus({ preventScroll: true });
  }
}

/** With `stay`, the id of a control, the view keeps its place and its focus. */
function go(address, stay) {
  history.replaceState({ scroll: scrollY }, "");
  if (new URL(address, location).href !== location.href) history.pushState({}, "", address);
  render({ scroll: stay ? scrollY : 0, focus: stay ?? "view" });
}

/** Puts a setting of the present view into its address. */
function remember(address) {
  history.replaceState(history.state, "", address);
  shown = location.pathname + location.search;
}

async function searchBy(chosen) {
  if (!chosen) return;
  history.pushState({}, "", "/similar");
  shown = undefined;
  const view = begin(`Reading ${chosen.name}…`);
  try {
    const limit = (await view.summary).upload_bytes;
    if (chosen.size > limit) throw new Error(`${chosen.name}: an upload may have up to ${limit / 1e6} MB`);
    const { upload } = await ask("uploads", { name: chosen.name }, { method: "POST", body: chosen, signal: view.signal });
    remember(url("/similar", { upload, file: chosen.name }));
    render({ focus: "view" });
  } catch (error) {
    view.show(heading("That file cannot be searched for"), failure(error));
  }
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='/']");
  if (!link || event.button || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.href);
});
addEventListener("popstate", ({ state }) => shown === location.pathname + location.search || render({ ...state, focus: "view" }));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  go(url("/", { text: form.elements.text.value.trim() || null }));
});
document.getElementById("choose").addEventListener("click", () => file.click());
file.addEventListener("change", () => {
  searchBy(file.files[0]);
  file.value = "";
});
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  drop.hidden = false;
});
addEventListener("dragleave", () => (drop.hidden = true));
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  drop.hidden = true;
  searchBy(event.dataTransfer.files[0]);
});
history.scrollRestoration = "manual";
render();
