// The title, what was judged, and the download button.

import { button, h } from "../dom.js";
import { download } from "../download.js";
import { amount } from "../format.js";

/** @param {import("../store.js").Store} store @returns {import("../dom.js").View} */
export function header(store) {
  const { title, subtitle, notes = [], hints = [], line_noun } = store.content.heading;
  const examples = store.chosen.examples?.table;
  const holds =
    examples &&
    `This file holds ${amount(examples.rows.length)} of the ${amount(examples.total)} ${line_noun}s as examples.`;
  const lines = [subtitle, ...notes, ...(store.host.hasPython ? hints : []), holds].map(
    (line) => line && h("p", { class: "question" }, line),
  );
  const save = button("save", () => download(store), "Download HTML");
  return { elements: [h("header", {}, h("div", {}, h("h2", {}, title), ...lines), save)] };
}
