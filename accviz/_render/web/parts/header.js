// The title, what was judged, and the download button.

import { button, copyButton, h } from "../dom.js";
import { download, fileText, mayRefuseDownloads } from "../download.js";
import { amount } from "../format.js";
import { notice } from "./notice.js";

/** @param {import("../store.js").Store} store @returns {import("../dom.js").View} */
export function header(store) {
  const { title, subtitle, notes = [], hints = [], line_noun } = store.content.heading;
  const examples = store.chosen.examples?.table;
  const holds =
    examples &&
    `This file holds ${amount(examples.rows.length)} of the ${amount(examples.total)} ${line_noun}s as examples.`;
  const lines = [subtitle, ...notes, ...(store.hasPython ? hints : []), holds].map(
    (line) => line && h("p", { class: "question" }, line),
  );
  const otherWay = h(
    "p",
    { class: "other-way", role: "status", hidden: true },
    "No file? This viewer may forbid downloads. ",
    copyButton("Copy the file’s text", () => fileText(store)),
    " and save it under a name that ends in “.html”.",
  );
  function save() {
    download(store);
    otherWay.hidden = !mayRefuseDownloads();
  }
  const label = notice(store, "label");
  const heading = h("div", {}, h("h2", {}, title), ...lines);
  return {
    elements: [
      h("header", {}, heading, label.element, button("save", save, "Download HTML"), otherWay),
    ],
    update: label.update,
  };
}
