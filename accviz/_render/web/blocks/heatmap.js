// A matrix of counts: whole, or if it is paged, for the rows that the paged table shows.

import { titled } from "../dom.js";
import { cellGrid } from "../parts/grid.js";
import { scroller } from "../parts/tables.js";

/** @import {View} from "../dom.js" */
/** @import {Store} from "../store.js" */
/** @import {Sparse} from "../series.js" */
/** @import {Cell, Layout} from "../parts/grid.js" */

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

/** Leaves out a sum of weights that is too small to show, which is negative. @param {number[]} values */
const sum = (values) => values.reduce((a, b) => a + Math.max(b, 0), 0);

/** @param {string[]} names @param {number[]} rows @param {NonNullable<Data.Heatmap["outcomes"]>} outcomes @returns {Layout} */
function outcomeLayout(names, rows, outcomes) {
  return {
    rowNames: rows.map((row) => names[row]),
    columnNames: outcomes.map(([word]) => word),
    cellAt(y, column) {
      const [word, kind] = outcomes[column];
      return { row: rows[y], column, kind, name: `${names[rows[y]]}, ${word}` };
    },
  };
}

/** The columns to show for these rows. @param {Data.Heatmap} block @param {number} nClasses @param {Sparse} cells @param {number[]} rows */
function chooseColumns({ outcomes, other, aside, paging }, nClasses, cells, rows) {
  if (outcomes) return [...outcomes.keys()];
  const last = [other, aside].filter(Boolean).map((_, i) => nClasses + i);
  if (!paging) return [...rows, ...last];
  // Each row's commonest mistake comes before any row's second.
  const partners = rows
    .flatMap((row) =>
      cells
        .row(row)
        .filter(([column]) => column !== row && column < nClasses)
        .sort((a, b) => b[1] - a[1])
        .map(([column, value], rank) => ({ column, value, rank })),
    )
    .sort((a, b) => a.rank - b.rank || b.value - a.value)
    .map(({ column }) => column);
  const fillers = Array(paging.n_rows + PARTNERS).keys();
  const columns = [...new Set([...rows, ...partners, ...fillers])];
  return [...columns.slice(0, paging.n_rows + PARTNERS), OTHERS, ...last];
}

/** @param {Data.Heatmap} block @param {string[]} names @param {number[]} rows @param {number[]} columns @param {boolean} isNumbered @returns {Layout} */
function classLayout({ other, aside = "", captions }, names, rows, columns, isNumbered) {
  const answers = other ? [...names, other] : names;
  const rest = other ? "rest" : "others";
  /** @param {number} column */
  const nameOf = (column) => (column === OTHERS ? rest : (answers[column] ?? aside));
  return {
    rowNames: rows.map((row) =>
      captions ? `true ${names[row]}` : isNumbered ? `${names[row]} [${row + 1}]` : names[row],
    ),
    columnNames: columns.map((column) => {
      if (captions) return `predicted ${nameOf(column)}`;
      return isNumbered && column in names ? `[${column + 1}]` : shortened(nameOf(column));
    }),
    cellAt(y, x) {
      const [row, column] = [rows[y], columns[x]];
      const isAside = column === answers.length;
      return {
        row,
        column,
        kind: isAside || column === OTHERS ? "aside" : row === column ? "right" : "error",
        name: `True ${names[row]}, ${isAside ? "" : "predicted "}${nameOf(column)}`,
        caption: captions?.[row][column],
      };
    },
  };
}

/** One row's counts in these columns. All its other columns go to OTHERS. @param {Sparse} cells @param {number} row @param {Map<number, number>} placeOf */
function countsOf(cells, row, placeOf) {
  /** @type {number[]} */
  const counts = Array(placeOf.size).fill(0);
  for (const [column, value] of cells.row(row)) {
    const x = Number(placeOf.get(column) ?? placeOf.get(OTHERS));
    counts[x] = Math.max(counts[x], 0) + Math.max(value, 0) || Math.min(counts[x], value);
  }
  return counts;
}

/** @param {Data.Heatmap} block @param {Data.Section} section @param {Store} store @returns {View} */
export function heatmap(block, section, store) {
  const { outcomes, captions, paging } = block;
  const [names, cells] = [store.now(block.names), store.now(block.cells)];
  const height = paging?.n_rows ?? names.length;
  const width = chooseColumns(block, names.length, cells, [...Array(height).keys()]).length;
  const asideColumn = names.length + (block.other ? 1 : 0);
  /** @param {Cell} cell */
  const pick = ({ row, column, name }) =>
    column !== OTHERS && store.select({ title: name, where: { cell: [row, column] } });
  const grid = cellGrid(height, width, Boolean(captions), store.hasRows ? pick : null);

  const longest = names.reduce((most, name) => Math.max(most, breadth(name)), 0);
  const isSquare = !outcomes && !captions;
  const isNumbered = isSquare && !paging && longest > LONGEST_HEADING;
  grid.element.classList.add(isSquare ? "square" : outcomes ? "outcomes" : "captioned");
  grid.element.classList.toggle(
    "upright",
    isSquare && !isNumbered && longest > (width <= 5 ? 8 : 3),
  );
  const nameLetters = Math.min(longest + (captions ? 6 : 1.5), 26);
  const cellWidth = width > 2 && width <= 5 ? 44 : block.has_short_counts ? 29 : 36;
  grid.element.style.setProperty("--longest-name", `${nameLetters}ch`);
  grid.element.style.setProperty("--narrowest-cell", `${cellWidth}px`);

  const question = `${section.question}${store.hasRows ? " Click a cell for its rows." : ""}`;
  const element = titled({ ...section, question }, scroller(section.title, grid.element));
  const needed = nameLetters * LETTER + width * cellWidth;
  if (needed > NARROWEST_HALF) element.classList.add(needed > HALF_PAGE ? "wide" : "broad-half");

  /** @type {number[]} */
  let rows = [];
  /** @type {Map<number, number>} Each column's place in the grid. */
  let placeOf = new Map();
  /** @param {Sparse} now */
  function arrange(now) {
    rows = paging ? store.rowsInView : [...names.keys()];
    const columns = chooseColumns(block, names.length, now, rows);
    placeOf = new Map(columns.map((column, x) => [column, x]));
    grid.arrange(
      outcomes
        ? outcomeLayout(names, rows, outcomes)
        : classLayout(block, names, rows, columns, isNumbered),
    );
  }

  return {
    elements: [element],
    update() {
      const now = store.now(block.cells);
      if (paging ? rows !== store.rowsInView : !rows.length) arrange(now);
      rows.forEach((row, y) => {
        const counts = countsOf(now, row, placeOf);
        const total = block.totals ? store.now(block.totals, row) : sum(counts);
        // Cells that are too small to show would be lost from their sum.
        const others = block.totals && placeOf.get(OTHERS);
        if (others && counts[others]) {
          const left = Number((total - sum(counts.with(others, 0))).toPrecision(12));
          if (left > 1e-6 * total) counts[others] = left;
        }
        // Each pair of outcomes shares out one true class.
        grid.shadeRow(y, counts, (x) => (outcomes ? sum([counts[x], counts[x ^ 1]]) : total));
      });
      if (block.aside) grid.vacateLastColumn(!names.some((_, row) => now.get(row, asideColumn)));
      grid.writeDigits(store.isPassing);
    },
  };
}
