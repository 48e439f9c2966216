// A matrix of counts: whole, or if it is paged, for the rows that the paged table shows.
// Where a phone would cut it off, a digest gives each row's right answers and commonest mistakes.

import { button, h, titled } from "../dom.js";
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
// And one that needs more than this does so on a smaller page.
const NARROWEST_HALF = 330;
const LETTER = 8;
// With less room than this, a matrix that has to scroll hides most of its mistakes.
const NARROW = 640;
// The most of the width that the style sheet gives to the rows' names.
const NAMES_SHARE = 0.3;
// A matrix of no more columns is about as narrow as its digest.
const DIGEST_COLUMNS = 6;
// With longer names, a row of the digest has room for only one mistake.
const LONGEST_IN_PAIRS = 8;
// A longer name does not fit over a column even on its side, so the column gets a number
// from its row. With many classes it may have no row, so its name is cut short.
const LONGEST_HEADING = 18;

/**
 * Return a name's width in letters. Chinese, Japanese and Korean characters count twice.
 * @param {string} name
 */
const nameWidth = (name) => name.length + (name.match(/[\u2e80-\uffff]/g)?.length ?? 0);

/**
 * Cut the middle out of a long name, since similar names can differ at either end.
 * @param {string} name
 */
function shortened(name) {
  if (nameWidth(name) <= LONGEST_HEADING) return name;
  const letters = [...name];
  const third = Math.floor((letters.length * LONGEST_HEADING) / nameWidth(name) / 3);
  return [...letters.slice(0, 2 * third), "…", ...letters.slice(-third)].join("");
}

/**
 * Add up counts, less the negative ones, which stand for weights too small to show.
 * @param {number[]} values
 */
const sum = (values) => values.reduce((a, b) => a + Math.max(b, 0), 0);

/**
 * @param {string[]} names
 * @param {number[]} rows
 * @param {NonNullable<Data.Heatmap["outcomes"]>} outcomes
 * @returns {Layout}
 */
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

/**
 * Return the indices of the columns after the classes.
 * @param {Data.Heatmap} block
 * @param {number} nClasses
 */
const lastColumns = ({ other, aside }, nClasses) =>
  [other, aside].filter(Boolean).map((_, i) => nClasses + i);

/**
 * Return the classes that a row is taken for, with their counts, commonest first.
 * @param {Sparse} cells
 * @param {number} row
 * @param {number} nClasses
 */
const mistakesOf = (cells, row, nClasses) =>
  cells
    .row(row)
    .filter(([column, value]) => value && column !== row && column < nClasses)
    .sort((a, b) => b[1] - a[1]);

/**
 * Return one row's columns in the digest. A number under OTHERS stands in for a mistake that it
 * lacks.
 * @param {Data.Heatmap} block
 * @param {number} nClasses
 * @param {Sparse} cells
 * @param {number} row
 * @param {number} nMistakes
 */
function digestColumns(block, nClasses, cells, row, nMistakes) {
  const commonest = mistakesOf(cells, row, nClasses);
  const mistakes = Array.from({ length: nMistakes }, (_, i) => commonest[i]?.[0] ?? OTHERS - 1 - i);
  return [row, ...mistakes, OTHERS, ...lastColumns(block, nClasses)];
}

/**
 * Return the columns to show for these rows.
 * @param {Data.Heatmap} block
 * @param {number} nClasses
 * @param {Sparse} cells
 * @param {number[]} rows
 */
function chooseColumns(block, nClasses, cells, rows) {
  const { outcomes, paging } = block;
  if (outcomes) return [...outcomes.keys()];
  const last = lastColumns(block, nClasses);
  if (!paging) return [...rows, ...last];
  // Each row's commonest mistake comes before any row's second.
  const partners = rows
    .flatMap((row) =>
      mistakesOf(cells, row, nClasses).map(([column, value], rank) => ({ column, value, rank })),
    )
    .sort((a, b) => a.rank - b.rank || b.value - a.value)
    .map(({ column }) => column);
  const fillers = Array(paging.n_rows + PARTNERS).keys();
  const columns = [...new Set([...rows, ...partners, ...fillers])];
  return [...columns.slice(0, paging.n_rows + PARTNERS), OTHERS, ...last];
}

/**
 * @param {Data.Heatmap} block
 * @param {string[]} names
 * @param {number[]} rows
 * @param {number[]} columns
 * @param {boolean} isNumbered
 * @returns {Layout}
 */
function classLayout({ other, aside = "", captions }, names, rows, columns, isNumbered) {
  const answers = other ? [...names, other] : names;
  const rest = other ? "rest" : "others";
  /** @param {number} column */
  const nameOf = (column) => (column < 0 ? rest : (answers[column] ?? aside));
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
        kind: isAside || column < 0 ? "aside" : row === column ? "right" : "error",
        name: `True ${names[row]}, ${isAside ? "" : "predicted "}${nameOf(column)}`,
        caption: captions?.[row][column],
      };
    },
  };
}

/**
 * @param {Data.Heatmap} block
 * @param {string[]} names
 * @param {number[]} rows
 * @param {number[][]} columns Each row's own.
 * @param {number} nMistakes
 * @returns {Layout}
 */
function digestLayout(block, names, rows, columns, nMistakes) {
  const last = [OTHERS, ...lastColumns(block, names.length)];
  const { rowNames, columnNames } = classLayout(block, names, rows, last, false);
  return {
    rowNames,
    columnNames: ["right", ...["top mistake", "next"].slice(0, nMistakes), ...columnNames],
    cellAt(y, x) {
      const cell = classLayout(block, names, [rows[y]], columns[y], false).cellAt(0, x);
      const isMistake = cell.kind === "error" && cell.column in names;
      return { ...cell, note: isMistake ? `as ${names[cell.column]}` : "" };
    },
  };
}

/**
 * Return one row's counts in the columns of `placeOf`. Its other columns are added up under OTHERS.
 * @param {Sparse} cells
 * @param {number} row
 * @param {Map<number, number>} placeOf
 */
function countsOf(cells, row, placeOf) {
  /** @type {number[]} */
  const counts = Array(placeOf.size).fill(0);
  for (const [column, value] of cells.row(row)) {
    const x = Number(placeOf.get(column) ?? placeOf.get(OTHERS));
    counts[x] = Math.max(counts[x], 0) + Math.max(value, 0) || Math.min(counts[x], value);
  }
  return counts;
}

/**
 * @param {Data.Heatmap} block
 * @param {Data.Section} section
 * @param {Store} store
 * @returns {View}
 */
export function heatmap(block, section, store) {
  const { outcomes, captions, paging } = block;
  const [names, cells] = [store.now(block.names), store.now(block.cells)];
  const allRows = [...names.keys()];
  const firstRows = allRows.slice(0, paging?.n_rows);
  const width = chooseColumns(block, names.length, cells, firstRows).length;
  const asideColumn = names.length + (block.other ? 1 : 0);
  /** @param {Cell} cell */
  const pick = ({ row, column, name }) =>
    column >= 0 && store.select({ title: name, where: { cell: [row, column] } });
  const onPick = store.hasRows ? pick : null;
  const kind = outcomes ? "outcomes" : captions ? "captioned" : "square";
  const matrix = cellGrid(firstRows.length, width, kind, onPick);

  const longest = names.reduce((most, name) => Math.max(most, nameWidth(name)), 0);
  const isSquare = kind === "square";
  const isNumbered = isSquare && !paging && longest > LONGEST_HEADING;
  matrix.element.classList.toggle(
    "upright",
    isSquare && !isNumbered && longest > (width <= 5 ? 8 : 3),
  );
  const nameLetters = Math.min(longest + (captions ? 6 : 1.5), 26);
  const cellWidth = width > 2 && width <= 5 ? 44 : block.has_short_counts ? 29 : 36;
  const box = scroller(section.title, matrix.element);
  box.style.cssText = `--longest-name:${nameLetters}ch;--narrowest-cell:${cellWidth}px`;

  const question = `${section.question}${store.hasRows ? " Click a cell for its rows." : ""}`;
  const asMatrix = button("chip", () => choose(asMatrix.ariaPressed !== "true"), "As a matrix");
  const choices = h("div", { class: "choices", hidden: true }, asMatrix);
  const element = titled({ ...section, question }, box, choices);
  const needed = nameLetters * LETTER + width * cellWidth;
  if (needed > NARROWEST_HALF) element.classList.add(needed > HALF_PAGE ? "wide" : "broad-half");

  let grid = matrix;
  /** @type {number[]} */
  let rows = [];
  /** @type {Map<number, number>[]} For each row, each column's place in the grid. */
  let places = [];
  const nMistakes = longest > LONGEST_IN_PAIRS ? 1 : 2;
  /** @param {number} row @param {Sparse} now */
  const digestOf = (row, now) => digestColumns(block, names.length, now, row, nMistakes);

  /**
   * Show the matrix if it fits or the reader asks for it, and otherwise its digest.
   * @param {boolean} isAsked
   */
  function choose(isAsked) {
    asMatrix.ariaPressed = String(isAsked);
    const isMatrix = isAsked || choices.hidden;
    if (isMatrix === (grid === matrix)) return;
    grid = isMatrix
      ? matrix
      : cellGrid(firstRows.length, digestOf(0, cells).length, "digest", onPick);
    grid.element.classList.toggle("pair", !isMatrix && nMistakes > 1);
    box.replaceChildren(grid.element);
    rows = [];
    store.redraw();
  }
  // The title is watched since it is as wide as the section, and no choice changes its height.
  new ResizeObserver(([{ contentRect }]) => {
    const room = contentRect.width;
    const forCells = room - Math.min(nameLetters * LETTER, NAMES_SHARE * room);
    const isCut = forCells < width * cellWidth;
    matrix.element.classList.toggle("cut", isCut);
    choices.hidden = !(isCut && width > DIGEST_COLUMNS && room > 0 && room < NARROW);
    choose(asMatrix.ariaPressed === "true");
  }).observe(element.children[0]);

  /** @param {Sparse} now */
  function arrange(now) {
    const shared = grid === matrix && chooseColumns(block, names.length, now, rows);
    const columns = rows.map((row) => shared || digestOf(row, now));
    places = columns.map((ofRow) => new Map(ofRow.map((column, x) => [column, x])));
    if (!shared) grid.arrange(digestLayout(block, names, rows, columns, nMistakes));
    else if (outcomes) grid.arrange(outcomeLayout(names, rows, outcomes));
    else grid.arrange(classLayout(block, names, rows, shared, isNumbered));
  }

  return {
    elements: [element],
    update() {
      const [now, before] = [store.now(block.cells), rows];
      rows = paging ? store.rowsInView : allRows;
      // In a drag the digest keeps its mistakes in their places, so that the eye can follow them.
      if (rows !== before || (grid !== matrix && !store.isHeld)) arrange(now);
      rows.forEach((row, y) => {
        const counts = countsOf(now, row, places[y]);
        const total = block.totals ? store.now(block.totals, row) : sum(counts);
        // Cells that are too small to show would be lost from their sum.
        const others = block.totals && places[y].get(OTHERS);
        if (others && counts[others]) {
          const left = Number((total - sum(counts.with(others, 0))).toPrecision(12));
          if (left > 1e-6 * total) counts[others] = left;
        }
        // Each pair of outcomes shares out one true class.
        grid.shadeRow(y, counts, (x) => (outcomes ? sum([counts[x], counts[x ^ 1]]) : total));
      });
      if (block.aside) grid.vacateLastColumn(!allRows.some((row) => now.get(row, asideColumn)));
      grid.writeDigits(store.isPassing);
    },
  };
}
