// Showing sizes, and filtering by them.

import { element } from "./dom.js";

const FILTERS = [["same_size", "Same size within", "2%"], ["length", "Length", "40..60"], ["width", "Width", "..2in"], ["height", "Height", "5.."]];

const rounded = (value) => Number(value.toPrecision(4)).toString();

/** `power` is "²" for an area and "³" for a volume. */
export const amount = (value, unit, power) => rounded(value) + (unit ? ` ${unit}${power}` : "");

/** What rounding leaves of a flat shape's height is no measurement. */
export const sides = ({ dimensions, unit }) =>
  dimensions.map((side) => rounded(side < 1e-6 * dimensions[0] ? 0 : side)).join(" × ") + (unit ? ` ${unit}` : "");

export const givenFilters = (given) => Object.fromEntries(FILTERS.map(([key]) => [key, given.get(key)]));

/** Calls `apply` with the filters as they were typed, and null for the empty ones. */
export function filterForm(filters, apply) {
  const field = ([key, text, example]) =>
    element("label", {}, text, element("input", { name: key, value: filters[key] ?? "", placeholder: `e.g. ${example}`, autocomplete: "off" }));
  function submit(event) {
    event.preventDefault();
    apply(Object.fromEntries([...new FormData(event.target)].map(([key, text]) => [key, text.trim() || null])));
  }
  return element("form", { class: "filters", "aria-label": "Size", submit },
    FILTERS.map(field), element("button", { id: "filter" }, "Filter"), element("small", {}, "In millimetres, unless a unit follows"));
}
