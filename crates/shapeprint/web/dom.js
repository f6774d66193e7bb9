// Building elements. Strings only ever become text nodes or attribute values, never markup.

export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export const button = (text, href, style = "") => element("a", { class: `button ${style}`, href }, text);
export const note = (...text) => element("p", { class: "note" }, ...text);
export const panel = (title, ...children) => element("section", { class: "panel" }, title && element("h2", {}, title), ...children);
export const empty = (...text) => element("p", { class: "state" }, ...text);
export const loading = (text) => element("p", { class: "state loading", role: "status" }, text);
export const failure = (error) => element("p", { class: "state failed", role: "alert" }, error.message);
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export function heading(title, subtitle, { picture, actions = [] } = {}) {
  document.title = `${title} · shapeprint`;
  const image = picture && element("img", { src: picture, alt: "" });
  const words = element("div", {}, element("h1", {}, title), subtitle && note(subtitle));
  return element("div", { class: "heading" }, image, words, actions);
}

/** A placeholder that turns into what `promise` gives, or into its error. */
export function pending(text, promise) {
  const placeholder = loading(text);
  promise.then((node) => placeholder.replaceWith(node), (error) => placeholder.replaceWith(failure(error)));
  return placeholder;
}

/** The first cell of each row names it. */
export function table(rows, columns) {
  const head = columns && element("thead", {}, element("tr", {}, columns.map((name) => element("th", { scope: "col" }, name))));
  const row = ([name, ...cells]) => element("tr", {}, element("th", { scope: "row" }, name), cells.map((cell) => element("td", {}, cell)));
  return element("table", {}, head, element("tbody", {}, rows.map(row)));
}

/** As an image, an SVG can run no script. */
export const drawing = (svg, alt) => element("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt });
