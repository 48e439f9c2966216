// The rows behind whatever was clicked, a page at a time.

import { button, h, setText } from "../dom.js";
import { amount, counted } from "../format.js";
import { pageOfExamples } from "./examples.js";
import { htmlTable, pager, row, scroller } from "./tables.js";

/** @param {number} total */
function matching(total) {
  if (!total) return "none matches. This file holds only some of the rows.";
  return total > 1 ? `${amount(total)} match. The most telling come first.` : "one matches.";
}

/** @param {import("../store.js").Store} store @returns {import("../dom.js").View} */
export function rows(store) {
  const { kernel } = store.host;
  const { examples } = store.chosen;
  const [title, question, body] = [
    h("h3", { tabindex: -1 }),
    h("p", { class: "question" }),
    scroller("Selected rows"),
  ];
  let [page, latest] = [0, 0];
  const pages = pager("rows", (step) => load(page + step));
  pages.element.append(button("chip", close, "Close"));
  const element = h(
    "section",
    { class: "wide rows", hidden: true, "data-test": "rows" },
    title,
    question,
    body,
    pages.element,
  );

  function close() {
    element.hidden = true;
  }

  /** @param {Data.RowsPage} found */
  function show({ columns, rows: cells, start, total, columns_left_out: leftOut }) {
    body.replaceChildren(
      htmlTable(
        columns,
        cells.map(([index, ...rest]) => row(index, ...rest)),
      ),
    );
    pages.set(start, cells.length, total);
    if (!start) page = 0;
    const source = examples
      ? `Of the ${counted(examples.table.rows.length, "example")} in this file, ${matching(total)}`
      : `${counted(total, store.content.heading.line_noun)}, most telling first. In Python they are report.selection.`;
    setText(question, `${source}${leftOut ? ` Not shown: ${counted(leftOut, "column")}.` : ""}`);
  }

  /** @param {number} wanted */
  async function load(wanted) {
    if (!store.selection || element.hidden) return;
    page = wanted;
    const ticket = ++latest;
    const { where } = store.selection;
    if (examples) return show(pageOfExamples(examples, where, page, store));
    const found = await kernel?.rows(where, page);
    if (found && ticket === latest) show(found);
  }

  store.on("select", async () => {
    element.hidden = false;
    setText(title, store.selection?.title ?? "");
    setText(question, "Waiting for the kernel… If it has stopped, run the cell again.");
    body.replaceChildren();
    title.focus({ preventScroll: true });
    await load(0);
    element.scrollIntoView({ block: "nearest" });
  });
  if (kernel) store.on("rest", () => load(0));

  return {
    elements: [element],
    update() {
      if (!kernel) load(page);
      // Rows from the kernel are those of the last threshold until the slider is let go.
      body.classList.toggle("stale", Boolean(kernel) && store.isHeld);
    },
  };
}
