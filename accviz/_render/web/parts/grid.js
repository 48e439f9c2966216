// A grid of shaded counts. Arrow keys move between its cells, so that it is one stop for Tab.
//
// Hundreds of cells change at each step of the slider, so each is one element with one text, and
// the rows are flex boxes. That lays out much faster than a table of buttons. Even so, new digits
// cost the most, so in mid-drag the cells of a large grid take turns to get theirs.

import { h, setAttribute, setText } from "../dom.js";
import { amount, percent, shortAmount, weightSum } from "../format.js";
import { isUnmodified } from "../keys.js";
import { inTurns } from "./turns.js";

/**
 * @typedef {object} Cell What a place in the grid stands for, whatever the threshold.
 * @property {number} row Its position in the whole matrix.
 * @property {number} column Negative where it is no single one.
 * @property {"right" | "error" | "aside"} kind
 * @property {string} name
 * @property {string} [caption] Under its count, after its share.
 * @property {string} [note] Under its count, in place of both.
 */

/**
 * @typedef {object} Layout
 * @property {string[]} rowNames
 * @property {string[]} columnNames
 * @property {(y: number, x: number) => Cell} cellAt
 */

// From here a cell is dark, with light text. The shades between would suit neither colour of text.
const STRONG = 0.7;
// The cells that get new digits at one turn in a drag: all those of 6 classes.
const CELLS_A_TURN = 42;
// In percent. The eye can hardly tell finer shades apart, and each change of shade costs styling.
const SHADE_STEP = 4;

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/**
 * Return how much of its hue a cell gets, in percent.
 * @param {Cell["kind"]} kind
 * @param {number} share
 */
function mixOf(kind, share) {
  // Errors are mostly small shares, which a square root spreads out.
  const strength = kind === "error" ? Math.sqrt(share) : share;
  const mix =
    strength >= STRONG
      ? 80 + (20 * (strength - STRONG)) / (1 - STRONG)
      : 6 + (54 * strength) / STRONG;
  return share && SHADE_STEP * Math.round(mix / SHADE_STEP);
}

/** Return CSS with a class for each shade, since cells of one class share the work of styling, and inline styles do not. */
export function shadeStyles() {
  const mixes = Array.from({ length: 100 / SHADE_STEP + 1 }, (_, i) => i * SHADE_STEP);
  return mixes.map((mix) => `.mix-${mix}{--mix:${mix}%}`).join("");
}

/** @param {(value: number) => string} write @param {boolean} hasNote */
function cellView(write, hasNote) {
  const element = h("td");
  const note = hasNote && h("small");
  if (note) element.append("", note);
  /** @type {Cell} */
  let cell;
  let [value, share, mix] = [Number.NaN, Number.NaN, Number.NaN];
  let isWritten = true;
  element.onpointerenter = () => {
    element.title = `${cell.name}: ${weightSum(value)} (${percent(share)})`;
  };
  return {
    element,
    get cell() {
      return cell;
    },
    /** @param {Cell} next */
    standFor(next) {
      if (next.kind !== cell?.kind || next.note !== cell.note)
        [value, mix] = [Number.NaN, Number.NaN];
      cell = next;
      setAttribute(element, "data-test", cell.column < 0 ? "" : `cell-${cell.row}-${cell.column}`);
    },
    /** @param {number} count @param {number} total Of the true class. */
    shade(count, total) {
      // A sum that is too small to show is still more than nothing.
      const nextShare = count < 0 ? Number.EPSILON : count / total;
      if (count === value && Object.is(nextShare, share)) return;
      value = count;
      share = nextShare;
      isWritten = false;

      const nextMix = mixOf(cell.kind, share || 0);
      if (nextMix === mix) return;
      mix = nextMix;
      const depth = mix >= 80 ? "strong" : value ? "" : "zero";
      element.className = `cell ${cell.kind} mix-${mix} ${depth}`;
    },
    writeDigits() {
      if (isWritten) return;
      isWritten = true;
      const digits = write(value);
      setText(element, digits);
      element.ariaLabel = digits ? null : "0";
      element.setAttribute("data-value", String(Math.max(value, 0)));
      if (note) setText(note, cell.note ?? `${percent(share)} · ${cell.caption}`);
    },
  };
}

/**
 * Let cells be clicked and reached by keys. Return a function that keeps the tab stop on a visible
 * cell.
 * @param {ReturnType<typeof cellView>[][]} grid
 * @param {(cell: Cell) => void} onPick
 */
function makePickable(grid, onPick) {
  const first = grid[0][0].element;
  let entry = first;
  /** @param {HTMLTableCellElement} element */
  function enterAt(element) {
    entry.tabIndex = -1;
    entry = element;
    entry.tabIndex = 0;
  }
  grid.forEach((views, y) => {
    views.forEach((view, x) => {
      view.element.tabIndex = view.element === first ? 0 : -1;
      view.element.onclick = () => onPick(view.cell);
      view.element.onfocus = () => enterAt(view.element);
      view.element.onkeydown = (event) => {
        if (!isUnmodified(event)) return;
        const move = ARROWS[event.key];
        if (move) grid[y + move[0]]?.[x + move[1]]?.element.focus();
        else if (event.key === "Enter" || event.key === " ") onPick(view.cell);
        else return;
        event.preventDefault();
      };
    });
  });
  return () => entry.closest("[hidden], [data-vacant]") && enterAt(first);
}

/**
 * @param {number} height
 * @param {number} width
 * @param {"square" | "outcomes" | "captioned" | "digest"} kind
 * @param {((cell: Cell) => void) | null} onPick
 */
export function cellGrid(height, width, kind, onPick) {
  const isRoomy = width <= 5 && kind !== "digest";
  /** @param {number} value */
  function write(value) {
    const isInFull = kind === "captioned" || (isRoomy && Math.abs(value) < 1e5);
    // Among many cells, blanks let the eye find the others.
    return value || isRoomy ? weightSum(value, isInFull ? amount : shortAmount) : "";
  }
  const across = Array.from({ length: width }, () => h("span"));
  const down = Array.from({ length: height }, () => h("th", { role: "rowheader" }));
  const grid = down.map(() =>
    across.map(() => cellView(write, kind === "captioned" || kind === "digest")),
  );
  const keepEntryInView = onPick && makePickable(grid, onPick);

  // Some browsers forget that it is a table once it is not laid out as one, so roles tell them.
  const role = onPick ? "gridcell" : "cell";
  for (const { element } of grid.flat()) element.role = role;
  /** @param {HTMLElement[]} cells */
  const line = (...cells) => h("tr", { role: "row" }, ...cells);
  const rows = grid.map((views, y) => line(down[y], ...views.map((view) => view.element)));
  const headings = across.map((label) => h("th", { role: "columnheader" }, label));
  const element = h(
    "table",
    { class: `heatmap ${kind}`, role: onPick ? "grid" : "table", style: `--columns:${width}` },
    h("thead", {}, line(h("td", { role }), ...headings)),
    h("tbody", {}, ...rows),
  );
  if (onPick) element.ariaLabel = "Counts. Enter shows the rows of a cell.";
  element.classList.toggle("roomy", isRoomy);

  return {
    element,
    /**
     * Say what the rows and columns stand for.
     * @param {Layout} layout
     */
    arrange({ rowNames, columnNames, cellAt }) {
      across.forEach((label, x) => {
        setText(label, columnNames[x]);
        label.classList.toggle("long", columnNames[x].length > 4);
      });
      rows.forEach((row, y) => {
        row.hidden = y >= rowNames.length;
        if (row.hidden) return;
        setText(down[y], rowNames[y]);
        for (const [x, view] of grid[y].entries()) view.standFor(cellAt(y, x));
      });
      keepEntryInView?.();
    },
    /**
     * Fold the last column away, or bring it back.
     * @param {boolean} isVacant
     */
    vacateLastColumn(isVacant) {
      if (isVacant === headings[width - 1].hasAttribute("data-vacant")) return;
      for (const row of element.rows) row.cells[width].toggleAttribute("data-vacant", isVacant);
      keepEntryInView?.();
    },
    /** @param {number} y @param {number[]} counts @param {(x: number) => number} totalAt */
    shadeRow(y, counts, totalAt) {
      grid[y].forEach((view, x) => {
        view.shade(counts[x], totalAt(x));
      });
    },
    writeDigits: inTurns(grid.flat(), CELLS_A_TURN, (view) => view.writeDigits(), 1),
  };
}
