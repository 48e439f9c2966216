// With many classes: the commonest mistakes, ranked.

import { button, h, setText, titled } from "../dom.js";
import { weightSum } from "../format.js";
import { barCell, htmlTable, row, scroller } from "../parts/tables.js";

/** @import {View} from "../dom.js" */
/** @import {Store} from "../store.js" */
/** @import {Sparse} from "../series.js" */

const LISTED = 13;

/**
 * Return the largest errors, each as [value, true class, predicted class, rank among ties].
 * @param {Sparse} cells
 * @param {number} nAnswers
 * @param {Map<number, number>} places Settles ties.
 */
function worst(cells, nAnswers, places) {
  /** @type {number[][]} */
  const errors = [];
  cells.cells.forEach((cell, slot) => {
    const [value, last] = [cells.value(slot), errors[LISTED - 1]];
    if (!value || value < last?.[0]) return;
    const place = places.get(cell) ?? places.size;
    if (value === last?.[0] && place >= last[3]) return;
    const [truth, predicted] = [Math.floor(cell / cells.width), cell % cells.width];
    if (truth === predicted || predicted === nAnswers) return;
    errors.push([value, truth, predicted, place]);
    errors.sort((a, b) => b[0] - a[0] || a[3] - b[3]).splice(LISTED);
  });
  return errors;
}

/**
 * @param {Data.Confusions} block
 * @param {Data.Section} section
 * @param {Store} store
 * @returns {View}
 */
export function confusions(block, section, store) {
  const [names, [first, second, unit]] = [store.now(block.names), block.headings];
  const answers = block.other ? [...names, block.other] : names;
  const places = new Map(block.heaviest?.map((cell, place) => [cell, place]));
  /** @type {number[][]} */
  let listed = [];
  const lines = Array.from({ length: LISTED }, (_, rank) => {
    const pick = () => {
      const [, truth, predicted] = listed[rank];
      const title = `True ${names[truth]}, predicted ${answers[predicted]}`;
      store.select({ title, where: { cell: [truth, predicted] } });
    };
    const truth = store.hasRows ? button("link", pick) : h("span");
    const [predicted, count] = [h("td", { class: "text" }), barCell("", "tone-2")];
    return { element: row(truth, predicted, count.element), truth, predicted, count };
  });
  const none = h("p", { class: "note-line" }, block.none);
  const headings = [first, h("span", { class: "text" }, second), unit];
  const list = htmlTable(
    headings,
    lines.map((line) => line.element),
    "confusions",
  );
  return {
    elements: [titled(section, scroller(section.title, list), none)],
    update() {
      listed = worst(store.now(block.cells), answers.length, places);
      none.hidden = listed.length > 0;
      for (const [rank, line] of lines.entries()) {
        line.element.hidden = rank >= listed.length;
        if (line.element.hidden) continue;
        const [value, truth, predicted] = listed[rank];
        setText(line.truth, names[truth]);
        setText(line.predicted, answers[predicted]);
        line.count.set(value, weightSum(value), Math.max(value, 0) / listed[0][0]);
      }
    },
  };
}
