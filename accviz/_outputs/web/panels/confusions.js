// With many classes: the commonest mistakes, ranked.

import { button, h, section, setText, wide } from "../dom.js";
import { amount } from "../format.js";
import { barCell, row, scroller, table } from "../parts/table.js";

/** @import {Panel, Store} from "../types.js" */
/** @import {Sparse} from "../series.js" */

const LISTED = 13;

/** The largest errors as [value, true, predicted], in one pass. @param {Sparse} cells @param {number} nClasses */
function worst(cells, nClasses) {
  /** @type {number[][]} */
  const found = [];
  cells.cells.forEach((cell, slot) => {
    const value = cells.value(slot);
    if (value <= (found[LISTED - 1]?.[0] ?? 0)) return;
    const [truth, predicted] = [Math.floor(cell / cells.width), cell % cells.width];
    if (truth === predicted || predicted === nClasses) return;
    found.push([value, truth, predicted]);
    found.sort((a, b) => b[0] - a[0]).splice(LISTED);
  });
  return found;
}

/** @param {import("./matrix.js").Fixed} fixed @param {Store} store @returns {Panel | null} */
export function confusions({ names, isMany, hasLongNames, task, unit }, store) {
  if (!isMany || task === "multilabel") return null;
  /** @type {number[][]} */
  let listed = [];
  const lines = Array.from({ length: LISTED }, (_, rank) => {
    const pick = () => {
      const [, truth, predicted] = listed[rank];
      store.select(
        { cell: [truth, predicted] },
        `True ${names[truth]}, predicted ${names[predicted]}`,
      );
    };
    const truth = store.hasRows ? button("link", pick) : h("span");
    const [predicted, count] = [h("td", { class: "text" }), barCell()];
    return { element: row(truth, predicted, count.element), truth, predicted, count };
  });
  const none = h("p", { class: "note-line" }, "There are no errors here.");
  const list = table(
    ["True", h("span", { class: "text" }, "Taken for"), unit],
    lines.map((line) => line.element),
    "confusions",
  );
  const element = section(
    "Worst confusions",
    "Which mistakes are commonest?",
    scroller("Worst confusions", list),
    none,
  );
  return {
    elements: [wide(element, hasLongNames)],
    update(frame) {
      listed = worst(frame.matrix.cells, names.length);
      none.hidden = listed.length > 0;
      for (const [rank, line] of lines.entries()) {
        line.element.hidden = rank >= listed.length;
        if (line.element.hidden) continue;
        const [value, truth, predicted] = listed[rank];
        setText(line.truth, names[truth]);
        setText(line.predicted, names[predicted]);
        line.count.set(value, amount(value), value / listed[0][0]);
      }
    },
  };
}
