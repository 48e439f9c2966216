// The confusion matrix: whole, or with many classes, for those that the class table shows.

import { section, wide } from "../dom.js";
import { heatmap } from "../parts/heatmap.js";
import { scroller } from "../parts/table.js";
import { frameAt } from "../series.js";
import { CLASSES_A_PAGE } from "./classes.js";

/** @import {Panel, Store} from "../types.js" */
/** @import {Sparse} from "../series.js" */
/** @import {Cell, Layout} from "../parts/heatmap.js" */

/**
 * @typedef {object} Fixed
 * @property {"binary" | "multiclass" | "multilabel"} task
 * @property {string[]} names
 * @property {number | null} positive
 * @property {boolean} defers
 * @property {boolean} isMany
 * @property {boolean} hasLongNames
 * @property {string} unit
 */

const OUTCOMES = ["passed", "false alarms", "missed", "found"];
const OTHERS = -1;
// With many classes: columns for those that the classes in view are most often taken for.
const PARTNERS = 10;
// In pixels: a matrix that needs more than this takes the page's whole width.
const HALF_PAGE = 430;
const NARROWEST_HALF = 330; // and one that needs more than this does so on a smaller page
const LETTER = 8;
// A longer name does not fit over a column even on its side, so the column gets a number
// from its row. With many classes it may have no row, so its name is cut short.
const LONGEST_HEADING = 18;

/** Chinese and its like take twice the room. @param {string} name */
const breadth = (name) => name.length + (name.match(/[\u2e80-\uffff]/g)?.length ?? 0);

/** Keeps both ends, since similar names differ at either. @param {string} name */
function shortened(name) {
  if (breadth(name) <= LONGEST_HEADING) return name;
  const letters = [...name];
  const third = Math.floor((letters.length * LONGEST_HEADING) / breadth(name) / 3);
  return [...letters.slice(0, 2 * third), "…", ...letters.slice(-third)].join("");
}

/** @param {number[]} values */
const sum = (values) => values.reduce((a, b) => a + b, 0);

/** @param {Fixed} fixed @param {number[]} labels @returns {Layout} */
function labelLayout({ names }, labels) {
  return {
    rowNames: labels.map((label) => names[label]),
    columnNames: OUTCOMES,
    cellAt: (y, column) => ({
      row: labels[y],
      column,
      kind: column % 3 ? "error" : "right",
      name: `${names[labels[y]]}, ${OUTCOMES[column]}`,
    }),
  };
}

/** The columns to show for these rows. @param {Fixed} fixed @param {Sparse} cells @param {number[]} rows */
function chooseColumns({ names, isMany, defers, task }, cells, rows) {
  if (task === "multilabel") return [...OUTCOMES.keys()];
  const deferred = defers ? [names.length] : [];
  if (!isMany) return [...rows, ...deferred];
  // Each row's commonest mistake comes before any row's second.
  const partners = rows
    .flatMap((row) =>
      cells
        .row(row)
        .filter(([column]) => column !== row && column < names.length)
        .sort((a, b) => b[1] - a[1])
        .map(([column, value], rank) => ({ column, value, rank })),
    )
    .sort((a, b) => a.rank - b.rank || b.value - a.value)
    .map(({ column }) => column);
  const fillers = Array(CLASSES_A_PAGE + PARTNERS).keys();
  const columns = [...new Set([...rows, ...partners, ...fillers])];
  return [...columns.slice(0, CLASSES_A_PAGE + PARTNERS), OTHERS, ...deferred];
}

/** @param {Fixed} fixed @param {number[]} rows @param {number[]} columns @param {boolean} isNumbered @returns {Layout} */
function classLayout({ names, positive }, rows, columns, isNumbered) {
  const nameOf = (/** @type {number} */ column) =>
    column === OTHERS ? "others" : (names[column] ?? "deferred");
  const isBinary = positive !== null;
  return {
    rowNames: rows.map((row) =>
      isBinary ? `true ${names[row]}` : isNumbered ? `${names[row]} [${row + 1}]` : names[row],
    ),
    columnNames: columns.map((column) => {
      if (isBinary) return `predicted ${names[column]}`;
      return isNumbered && column in names ? `[${column + 1}]` : shortened(nameOf(column));
    }),
    cellAt(y, x) {
      const [row, column] = [rows[y], columns[x]];
      const isDeferred = column === names.length;
      return {
        row,
        column,
        kind: isDeferred || column === OTHERS ? "aside" : row === column ? "right" : "error",
        name: `True ${names[row]}, ${isDeferred ? "" : "predicted "}${nameOf(column)}`,
        word: isBinary ? OUTCOMES[2 * Number(row === positive) + Number(column === positive)] : "",
      };
    },
  };
}

/** One row's counts in these columns. All its other columns go to OTHERS. @param {Sparse} cells @param {number} row @param {Map<number, number>} placeOf */
function countsOf(cells, row, placeOf) {
  /** @type {number[]} */
  const counts = Array(placeOf.size).fill(0);
  for (const [column, value] of cells.row(row))
    counts[Number(placeOf.get(column) ?? placeOf.get(OTHERS))] += value;
  return counts;
}

/** @param {Fixed} fixed @param {Store} store @returns {Panel} */
export function matrix(fixed, store) {
  const { names, task, isMany, defers } = fixed;
  const isMultilabel = task === "multilabel";
  const nColumns = isMultilabel
    ? 4
    : (isMany ? CLASSES_A_PAGE + PARTNERS + 1 : names.length) + Number(defers);
  /** @param {Cell} cell */
  const pick = ({ row, column, name }) =>
    column !== OTHERS && store.select({ cell: [row, column] }, name);
  const map = heatmap(
    isMany ? CLASSES_A_PAGE : names.length,
    nColumns,
    store.hasRows ? pick : null,
  );

  const longest = names.reduce((most, name) => Math.max(most, breadth(name)), 0);
  const isNumbered = task === "multiclass" && !isMany && longest > LONGEST_HEADING;
  const fitsAcross = nColumns <= 5 ? 8 : 3;
  map.element.classList.add(task);
  map.element.classList.toggle(
    "upright",
    task === "multiclass" && !isNumbered && longest > fitsAcross,
  );
  const nameLetters = Math.min(longest + (task === "binary" ? 6 : 1.5), 26);
  const { support } = frameAt(store.track.classes, 0);
  const hasShortCounts = fixed.unit === "Rows" && names.every((_, i) => support.get(i, 0) <= 1000);
  const cellWidth = nColumns > 2 && nColumns <= 5 ? 44 : hasShortCounts ? 29 : 36;
  map.element.style.setProperty("--longest-name", `${nameLetters}ch`);
  map.element.style.setProperty("--narrowest-cell", `${cellWidth}px`);

  const question = [
    isMultilabel ? "Which labels are missed, and which are added?" : "What is mistaken for what?",
    task === "multiclass" && "True down, predicted across.",
    isMany && "The rows are those of the class table.",
    fixed.unit === "Weight" && "Cells sum weights.",
    store.hasRows && "Click a cell for its rows.",
  ];
  const element = section(
    "Confusion matrix",
    question.filter(Boolean).join(" "),
    scroller("Confusion matrix", map.element),
  );
  /** @type {number[]} */
  let rows = [];
  /** @type {Map<number, number>} Each column's place in the heatmap. */
  let placeOf = new Map();
  /** @param {Sparse} cells */
  function arrange(cells) {
    rows = isMany ? store.classesInView : [...names.keys()];
    const columns = chooseColumns(fixed, cells, rows);
    placeOf = new Map(columns.map((column, x) => [column, x]));
    map.arrange(
      isMultilabel ? labelLayout(fixed, rows) : classLayout(fixed, rows, columns, isNumbered),
    );
  }

  const needed = nameLetters * LETTER + nColumns * cellWidth;
  element.classList.toggle("broad-half", needed > NARROWEST_HALF && needed <= HALF_PAGE);
  return {
    elements: [wide(element, needed > HALF_PAGE)],
    update({ matrix: { cells } }) {
      if (isMany ? rows !== store.classesInView : !rows.length) arrange(cells);
      rows.forEach((row, y) => {
        const counts = countsOf(cells, row, placeOf);
        const total = sum(counts);
        // A label has two true classes: the rows without it, then those with it.
        map.showRow(y, counts, (x) => (isMultilabel ? counts[x] + counts[x ^ 1] : total));
      });
    },
  };
}
