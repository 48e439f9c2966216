// The rows behind whatever was clicked, a page at a time.

import { button, h, setText } from "../dom.js";
import { amount, counted, sentences } from "../format.js";
import { pageOfExamples, pageOfList } from "./examples.js";
import { htmlTable, pager, row, scroller } from "./tables.js";

// On paper, a row with more columns than this wraps, and each of its cells is named.
const COLUMNS_ON_PAPER = 8;
// A longer text shows only its start, until it is opened.
const SHORT_TEXT = 200;
// The columns that stand under a picture.
const CAPTIONED = /^(True|Predicted|Before|After|Confidence|Score.*)$/;

/** @param {number} total */
function matching(total) {
  if (!total) return "none matches. This file contains only some of the rows.";
  return total > 1 ? `${amount(total)} match. The most informative come first.` : "one matches.";
}

/** @param {string} text */
function openable(text) {
  if (text.length <= SHORT_TEXT) return [text];
  const start = `${[...text.slice(0, SHORT_TEXT)].slice(0, -1).join("")}…`;
  const shown = h("span", {}, start);
  const toggle = button("link", () => open(toggle.ariaExpanded !== "true"));
  /** @param {boolean} isOpen */
  function open(isOpen) {
    setText(shown, isOpen ? text : start);
    setText(toggle, isOpen ? "Show less" : "Show all");
    shown.className = isOpen ? "whole-text" : "";
    toggle.ariaExpanded = String(isOpen);
  }
  open(false);
  return [shown, " ", toggle];
}

/**
 * Cut a score to three digits, so that it fits under a picture.
 * @param {string} text
 */
function brief(text) {
  return text.replace(/(\.0*\d{3})\d+/, "$1");
}

/** @param {Data.RowsPage} rowsPage */
function pictureGrid({ columns, rows: cells, pictures }) {
  const cards = cells.map((cell, i) => {
    const picture = pictures[i]
      ? h("img", { src: pictures[i], alt: `The picture of row ${cell[0]}` })
      : h("div", { class: "no-picture" }, "No picture");
    const lines = columns.slice(0, 4).flatMap((name, x) => {
      const value = x === 3 && name !== "After" ? brief(cell[x]) : cell[x] || "none";
      return CAPTIONED.test(name) ? [h("div", {}, h("span", {}, name), ` ${value}`)] : [];
    });
    return h("figure", {}, picture, h("figcaption", {}, ...lines, h("span", {}, `Row ${cell[0]}`)));
  });
  return h("div", { class: "pictures", "data-test": "pictures" }, ...cards);
}

/** @param {Data.RowsPage} rowsPage */
function rowsTable({ columns, rows: cells }) {
  /** @param {string} text @param {number} i */
  const cell = (text, i) => h("td", { "data-column": columns[i + 1] }, ...openable(text));
  const lines = cells.map(([index, ...rest]) => row(index, ...rest.map(cell)));
  return htmlTable(columns, lines, columns.length > COLUMNS_ON_PAPER ? "many-columns" : "");
}

/** @param {import("../store.js").Store} store @returns {import("../dom.js").View} */
export function rows(store) {
  const { kernel } = store.host;
  const { examples, row_lists: lists } = store.chosen;
  const [title, question, inPython, body] = [
    h("h3", { tabindex: -1 }),
    h("span"),
    h("span"),
    scroller("Selected rows"),
  ];
  const gallery = h("div");
  const asTable = h("details", { hidden: true }, h("summary", {}, "As a table"));
  let [page, latest] = [0, 0];
  /** @type {Element | null} What had the focus when the list opened. */
  let source = null;
  const pages = pager("rows", (step) => load(page + step));
  pages.element.append(button("chip", close, "Close"));
  const element = h(
    "section",
    { class: "wide rows", hidden: true, "data-test": "rows" },
    title,
    h("p", { class: "question" }, question, inPython),
    gallery,
    body,
    asTable,
    pages.element,
  );

  function close() {
    const canGoBack = source?.isConnected && source.getClientRects().length;
    const next = canGoBack ? source : element.nextElementSibling?.querySelector("button");
    element.hidden = true;
    if (next instanceof HTMLElement) next.focus();
  }

  /** @param {Data.RowsPage} rowsPage */
  function show(rowsPage) {
    const { start, total, columns_left_out: leftOut } = rowsPage;
    body.replaceChildren(rowsTable(rowsPage));
    const hasPictures = rowsPage.pictures.length > 0;
    gallery.replaceChildren(...(hasPictures ? [pictureGrid(rowsPage)] : []));
    asTable.hidden = !hasPictures;
    if (hasPictures && body.parentElement !== asTable) asTable.append(body);
    pages.set(start, rowsPage.rows.length, total);
    if (!start) page = 0;
    let which = `${counted(total, store.content.heading.row_noun)}, most informative first.`;
    const list = lists?.[store.selection?.where.row_list ?? 0];
    if (examples)
      which = `Of the ${counted(examples.table.rows.length, "example")} in this file, ${matching(total)}`;
    else if (list && list.total > total)
      which = `This file contains the ${amount(total)} most informative of ${amount(list.total)}.`;
    setText(question, sentences(which, leftOut > 0 && `Not shown: ${counted(leftOut, "column")}.`));
  }

  /** Name the selection in Python, unless a click on another page of the report has replaced it. */
  function nameSelection() {
    const isNamed = store.variable && kernel?.hasSelection();
    setText(inPython, isNamed ? ` In Python they are ${store.variable}.selection.` : "");
  }

  /** @param {number} wanted */
  async function load(wanted) {
    if (!store.selection || element.hidden) return;
    page = wanted;
    const ticket = ++latest;
    const { where } = store.selection;
    if (examples) return show(pageOfExamples(examples, where, page, store));
    if (lists) return show(pageOfList(lists[where.row_list ?? 0], page));
    const rowsPage = await kernel?.rows(where, page);
    if (rowsPage && ticket === latest) show(rowsPage);
  }

  store.on("select", async () => {
    const focused = /** @type {ShadowRoot} */ (element.getRootNode()).activeElement;
    source = element.contains(focused) ? null : focused;
    element.hidden = false;
    setText(title, store.selection?.title ?? "");
    setText(question, "Waiting for the kernel… If it has stopped, run the cell again.");
    setText(inPython, "");
    body.replaceChildren();
    gallery.replaceChildren();
    title.focus({ preventScroll: true });
    await load(0);
    nameSelection();
    element.scrollIntoView({ block: "nearest" });
  });
  if (kernel) store.on("rest", () => load(0));

  return {
    elements: [element],
    update() {
      if (!kernel) load(page);
      nameSelection();
      // Rows from the kernel are those of the last threshold until the slider is let go.
      for (const part of [body, gallery])
        part.classList.toggle("stale", Boolean(kernel) && store.isHeld);
    },
  };
}
