// The classification report. It sorts, and with many classes it searches and pages.

import { button, h, section, setFigure, setText, wide } from "../dom.js";
import { amount, decimal } from "../format.js";
import { barCell, pager, row, scroller, table } from "../parts/table.js";

/** @import {ByPanel, Panel, Store} from "../types.js" */
/** @typedef {{metric: string, title: string, why: string}} Column */

export const CLASSES_A_PAGE = 10;

// With more lines than this, the table is as tall as two other panels.
const TALL = 12;

const BY_CLASS = -1;
const BY_F1 = 2;
const BY_SUPPORT = 3;

/** Text as a search sees it: without case or accents. @param {string} text */
const plain = (text) =>
  text
    .trim()
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "");

/** @param {ByPanel} frame @param {number} position @param {number} column */
function figure({ classes: own }, position, column) {
  if (column === BY_CLASS) return position;
  if (column === BY_SUPPORT) return own.support.get(position, 0);
  const value = own.figures.get(position, column);
  return value < 0 ? Number.NaN : value;
}

/** @param {Column[]} columns */
function classLine(columns) {
  const [name, support] = [h("span"), h("td")];
  const cells = columns.map(({ why }) => barCell(why));
  const element = row(name, ...cells.map((cell) => cell.element), support);
  return {
    element,
    /** @param {ByPanel} frame @param {number | undefined} position @param {string[]} names */
    set(frame, position, names) {
      element.hidden = position === undefined;
      if (position === undefined) return;
      setText(name, names[position]);
      setText(support, amount(figure(frame, position, BY_SUPPORT)));
      for (const [column, cell] of cells.entries()) {
        const value = figure(frame, position, column);
        cell.set(value, decimal(value));
      }
    },
  };
}

/** @param {Column[]} columns @param {string} title */
function averageLine(columns, title) {
  const [cells, total] = [columns.map(() => h("td", { class: "mean" })), h("td")];
  const element = row(`${title} average`, ...cells, total);
  element.className = "average";
  return {
    element,
    /** @param {ByPanel} frame */
    set(frame) {
      setText(total, amount(frame.classes.total));
      for (const [i, { metric }] of columns.entries()) {
        const { value } = frame.metrics[`${metric}_${title.toLowerCase()}`];
        setFigure(cells[i], value, decimal(value), "There are no rows to judge.");
      }
    },
  };
}

/** @param {{columns: Column[]}} fixed @param {Store} store @returns {Panel} */
export function classes({ columns }, store) {
  /** @type {import("./matrix.js").Fixed} */
  const { names, isMany, hasLongNames, unit, task } = store.fixed.matrix;
  const [noun, nouns] = task === "multilabel" ? ["Label", "labels"] : ["Class", "classes"];
  const view = {
    by: isMany ? BY_F1 : BY_CLASS,
    direction: 1,
    page: 0,
    matches: [...names.keys()],
    exact: -1,
  };
  // While the slider moves the lines keep their places, so that the eye can follow them.
  let isSortDue = true;
  let sortedAt = store.threshold;
  /** @param {Partial<typeof view>} change */
  function alter(change) {
    Object.assign(view, { page: 0 }, change);
    isSortDue = true;
    store.redraw();
  }
  store.on("rest", () => {
    if (view.by !== BY_CLASS && sortedAt !== store.threshold) alter({ page: view.page });
  });

  /** The very class searched for comes first, and one with no value last. @param {ByPanel} frame */
  function sorted(frame) {
    const keyed = view.matches.map((position) => {
      if (position === view.exact) return [-Number.MAX_VALUE, position];
      const value = view.direction * figure(frame, position, view.by);
      return [Number.isNaN(value) ? Number.MAX_VALUE : value, position];
    });
    return keyed.sort((a, b) => a[0] - b[0]).map(([, position]) => position);
  }

  const lines = Array.from({ length: isMany ? CLASSES_A_PAGE : names.length }, () =>
    classLine(columns),
  );
  const averages = ["Macro", "Weighted"].map((title) => averageLine(columns, title));
  const headings = [noun, ...columns.map(({ title }) => title), unit].map((title, i) =>
    button(
      "sort",
      () => alter({ by: i - 1, direction: view.by === i - 1 ? -view.direction : 1, exact: -1 }),
      title,
    ),
  );
  const list = table(
    headings,
    [...lines, ...averages].map((line) => line.element),
    "classes",
  );

  /** @type {string[] | undefined} */
  let plainNames;
  const search = h("input", {
    type: "search",
    placeholder: `Search ${amount(names.length)} ${nouns}`,
    "aria-label": `Search the ${nouns}`,
    oninput() {
      const wanted = plain(search.value);
      plainNames ??= names.map(plain);
      const matches = plainNames.flatMap((name, i) => (name.includes(wanted) ? i : []));
      alter({ matches, exact: wanted ? plainNames.indexOf(wanted) : -1 });
    },
  });
  const pages = pager(nouns, (step) => alter({ page: view.page + step }));
  pages.element.prepend(search);

  const question = `Which ${noun.toLowerCase()} suffers?`;
  const element = section(
    "Classification report",
    question,
    isMany && pages.element,
    scroller("Classification report", list),
  );
  element.classList.toggle("tall", lines.length > TALL);

  /** @param {ByPanel} frame */
  function arrange(frame) {
    const start = view.page * lines.length;
    store.classesInView = sorted(frame).slice(start, start + lines.length);
    pages.set(start, store.classesInView.length, view.matches.length);
    for (const [i, { parentElement }] of headings.entries()) {
      const isPlain = view.by !== i - 1 || (view.by === BY_CLASS && view.direction > 0);
      if (parentElement)
        parentElement.ariaSort = isPlain ? null : view.direction > 0 ? "ascending" : "descending";
    }
    isSortDue = false;
    sortedAt = store.threshold;
  }

  return {
    elements: [wide(element, isMany && hasLongNames)],
    update(frame) {
      if (isSortDue) arrange(frame);
      for (const [i, line] of lines.entries()) line.set(frame, store.classesInView[i], names);
      for (const line of averages) line.set(frame);
    },
  };
}
