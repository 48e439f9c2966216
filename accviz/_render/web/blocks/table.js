// A table of named rows. It may sort, and if it is long it searches and pages.

import { breakable, button, h, rowsLink, setFigure, setText, titled } from "../dom.js";
import { amount, written } from "../format.js";
import { tone } from "../parts/plot.js";
import { barCell, htmlTable, pager, row, scroller } from "../parts/tables.js";
import { inTurns } from "../parts/turns.js";

/** @import {View} from "../dom.js" */
/** @import {Store} from "../store.js" */

// With more rows than this, a table is as tall as two other sections.
const TALL = 12;

// In a table of more than a few rows, so many get new figures at one turn in a drag.
const [FEW_ROWS, ROWS_A_TURN] = [6, 4];

const BY_NAME = -1;

/**
 * Return text as a search compares it: without case or accents.
 * @param {string} text
 */
const searchKey = (text) =>
  text
    .trim()
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "");

/** @param {Data.Column | Data.TextColumn} column @param {Store} store */
function cellView(column, store) {
  const bar =
    "values" in column && column.has_bars && barCell(column.why_undefined, tone(column.tone));
  const element = bar
    ? bar.element
    : h("td", { class: "texts" in column && column.is_names && "text" });
  return {
    element,
    /** @param {number} position */
    set(position) {
      if ("texts" in column) return setText(element, column.texts[position]);
      const value = store.now(column.values, position);
      const text = written(value, column.style, column.decimals);
      if (bar) bar.set(value, text);
      else setText(element, text);
    },
  };
}

/** @param {Data.Column | Data.TextColumn} column @param {Data.Table} block */
function columnHeading(column, { keeps_words_whole: keepsWordsWhole }) {
  if (keepsWordsWhole) return h("span", {}, ...breakable(column.title));
  return "texts" in column && column.is_names
    ? h("span", { class: "text" }, column.title)
    : column.title;
}

/**
 * Return the view of one row. If the table has details, the name stands above them, across all
 * columns.
 * @param {Data.Table} block
 * @param {Store} store
 */
function rowView({ names, columns, details, selections, highlighted, key, ...block }, store) {
  const [link, detail] = [h("span"), h("small")];
  let shown = -1;
  /** @param {number} position */
  function showName(position) {
    const text = store.now(names)[position];
    const words = block.keeps_words_whole ? breakable(text) : [text];
    const name = h(details ? "code" : "span", {}, ...words);
    link.replaceChildren(rowsLink(store, selections?.[position] ?? undefined, name));
    figures.classList.toggle("lit", Boolean(highlighted?.includes(position)));
    shown = position;
  }
  const cells = columns.map((column) => cellView(column, store));
  const figures = row(details ? detail : link, ...cells.map((cell) => cell.element));
  const over =
    details && h("tr", {}, h("th", { colspan: cells.length + 1, scope: "rowgroup" }, link));
  const element = over ? h("tbody", { "data-test": key }, over, figures) : figures;
  return {
    element,
    /** @param {number | undefined} position */
    set(position) {
      element.hidden = position === undefined;
      if (position === undefined) return;
      if (position !== shown) showName(position);
      if (details) setText(detail, store.now(details[position]));
      for (const cell of cells) cell.set(position);
    },
  };
}

/** @param {Data.Table} block @param {string} title @param {number} rank @param {Store} store */
function footerView({ columns }, title, rank, store) {
  const cells = columns.map((column) =>
    h("td", { class: "values" in column && column.has_bars && "mean" }),
  );
  const element = row(title, ...cells);
  element.className = "average";
  return {
    element,
    update() {
      for (const [i, column] of columns.entries()) {
        if ("texts" in column || !column.footers) continue;
        const value = store.now(column.footers[rank]);
        setFigure(cells[i], value, written(value, column.style, column.decimals), "");
      }
    },
  };
}

/**
 * Return the rows in view, and the controls that sort, search and page them.
 * @param {Data.Table} block
 * @param {Store} store
 */
function arrangement({ heading, columns, paging, worst_by = BY_NAME, ...block }, store) {
  const names = store.now(block.names);
  const size = paging?.n_rows ?? names.length;
  const view = {
    by: paging ? worst_by : BY_NAME,
    direction: 1,
    page: 0,
    matches: [...names.keys()],
    exact: -1,
  };
  // While the slider moves the rows keep their places, so that the eye can follow them.
  let isSortDue = true;
  let sortedAt = store.threshold;

  /** @param {Partial<typeof view>} change */
  function alter(change) {
    Object.assign(view, { page: 0 }, change);
    isSortDue = true;
    store.redraw();
  }

  /**
   * Return a row's sort key. An exact match of the search comes first, and a missing value last.
   * @param {number} position
   */
  function sortKey(position) {
    if (position === view.exact) return -Number.MAX_VALUE;
    const column = columns[view.by];
    const value = column && "values" in column ? store.now(column.values, position) : position;
    return Number.isNaN(value) ? Number.MAX_VALUE : view.direction * value;
  }

  const headings = [heading, ...columns.map(({ title }) => title)].map((title, i) =>
    button(
      "sort",
      () => alter({ by: i - 1, direction: view.by === i - 1 ? -view.direction : 1, exact: -1 }),
      title,
    ),
  );
  /** @type {string[] | undefined} */
  let searchKeys;
  const search = h("input", {
    type: "search",
    placeholder: `Search ${amount(names.length)} ${paging?.nouns}`,
    "aria-label": `Search the ${paging?.nouns}`,
    oninput() {
      const wanted = searchKey(search.value);
      searchKeys ??= names.map(searchKey);
      const matches = searchKeys.flatMap((name, i) => (name.includes(wanted) ? i : []));
      alter({ matches, exact: wanted ? searchKeys.indexOf(wanted) : -1 });
    },
  });
  const pages = pager(paging?.nouns ?? "", (step) => alter({ page: view.page + step }));
  pages.element.prepend(search);
  const arranged = { headings, controls: paging && pages.element, rows: view.matches };

  store.on("rest", () => {
    if (view.by !== BY_NAME && sortedAt !== store.threshold) alter({ page: view.page });
  });
  // This listens before the page does, since a heatmap that comes first may follow these rows.
  store.on("frame", () => {
    if (!isSortDue) return;
    [isSortDue, sortedAt] = [false, store.threshold];
    const keyed = view.matches
      .map((position) => [sortKey(position), position])
      .sort((a, b) => a[0] - b[0]);
    arranged.rows = keyed
      .slice(view.page * size, (view.page + 1) * size)
      .map(([, position]) => position);
    if (paging) store.rowsInView = arranged.rows;
    pages.set(view.page * size, arranged.rows.length, view.matches.length);
    for (const [i, { parentElement }] of headings.entries()) {
      const isPlain = view.by !== i - 1 || (view.by === BY_NAME && view.direction > 0);
      if (parentElement)
        parentElement.ariaSort = isPlain ? null : view.direction > 0 ? "ascending" : "descending";
    }
  });
  return arranged;
}

/** @param {Data.Table} block @param {Data.Section} section @param {Store} store @returns {View} */
export function table(block, section, store) {
  const order = block.is_sortable || block.paging ? arrangement(block, store) : undefined;
  const length = block.paging?.n_rows ?? store.now(block.names).length;
  const rowViews = Array.from({ length }, () => rowView(block, store));
  const footers = block.footers?.map((title, rank) => footerView(block, title, rank, store)) ?? [];
  const titles = [block.heading, ...block.columns.map((column) => columnHeading(column, block))];
  const canSort = block.columns.some((column) => "values" in column);
  const headings = order && canSort ? order.headings : titles;
  const list = htmlTable(
    headings,
    [...rowViews, ...footers].map((view) => view.element),
    block.details ? "stacked" : block.key,
  );
  list.classList.toggle("whole-words", Boolean(block.keeps_words_whole));
  if (block.details) list.tBodies[0].replaceWith(...list.tBodies[0].children);
  const element = titled(section, order?.controls, scroller(section.title, list));
  element.classList.toggle("tall", Boolean(order) && length > TALL);
  const updates = [
    ...rowViews.map((view, rank) => () => view.set(order ? order.rows[rank] : rank)),
    ...footers.map((footer) => footer.update),
  ];
  const rowsATurn = length > FEW_ROWS ? ROWS_A_TURN : updates.length;
  const updateDue = inTurns(updates, rowsATurn, (update) => update(), 0);
  return {
    elements: [element],
    update: () => updateDue(store.isPassing),
  };
}
