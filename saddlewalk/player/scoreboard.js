/** How each run ended, and why. */

import { element } from "./dom.js";
import { outcomeBadge } from "./legend.js";
import { swatch } from "./paint.js";

/** @param {Race} race */
export function scoreboard({ racers, scoreboard: { columns, rows } }) {
  const headings = ["Racer", "Outcome", ...columns].map((text) =>
    element("th", { scope: "col" }, text),
  );
  const lines = rows.map(({ racer: index, cells }) => {
    const racer = racers[index];
    return element(
      "tr",
      {},
      element("th", { scope: "row" }, swatch(racer), racer.label),
      element("td", "sw-why", outcomeBadge(racer), element("span", {}, racer.reason)),
      ...cells.map((text, column) => element("td", { "data-title": columns[column] }, text)),
    );
  });
  return element(
    "table",
    "sw-table",
    element("caption", {}, "Scoreboard"),
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...lines),
  );
}
