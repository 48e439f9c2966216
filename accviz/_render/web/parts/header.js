// The title, what was judged, and the download button.

import { button, copyButton, h, setText } from "../dom.js";
import { download, fileText, mayRefuseDownloads } from "../download.js";
import { amount } from "../format.js";
import { notice } from "./notice.js";

/** @param {import("../store.js").Store} store @returns {import("../dom.js").View} */
export function header(store) {
  const { title, subtitle, notes = [], hints = [], row_noun } = store.content.heading;
  const examples = store.chosen.examples?.table;
  const holds = examples
    ? `This file contains ${amount(examples.rows.length)} of the ${amount(examples.total)} ${row_noun}s as examples.`
    : store.chosen.row_lists && "This file contains examples of the rows that broke.";
  const lines = [subtitle, ...notes, ...(store.hasPython ? hints : []), holds].map(
    (line) => line && h("p", { class: "question" }, line),
  );
  const otherWay = h(
    "p",
    { class: "other-way", role: "status", hidden: true },
    "No file? This viewer may block downloads. ",
    copyButton("Copy the file’s text", () => fileText(store)),
    " and save it under a name that ends in “.html”.",
  );
  let isWaiting = false;
  /**
   * @param {import("../store.js").Store} page The store of this page, or of one that has replaced
   *   it.
   */
  function saveNow(page) {
    isWaiting = false;
    download(page);
    otherWay.hidden = !mayRefuseDownloads();
    update();
  }
  /** Download the page, after waiting for Python's figures for any value that was just typed. */
  function save() {
    if (!store.isApproximate) return saveNow(store);
    isWaiting = true;
    store.host.kernel?.afterAnswer((page) => isWaiting && saveNow(page));
    update();
  }
  const saveButton = button("save", save, "");
  const asItStands = button("link", () => saveNow(store), "");
  const wait = h(
    "p",
    { class: "waiting", role: "status" },
    "The file will download when Python has answered. ",
    asItStands,
  );
  const label = notice(store, "label");
  function update() {
    label.update();
    setText(saveButton, isWaiting ? "Waiting for Python…" : "Download HTML");
    wait.hidden = !(isWaiting && store.trouble === "unanswered");
    if (!wait.hidden) setText(asItStands, `Download the page as it is now, at ${store.threshold}`);
  }
  const heading = h("div", {}, h("h2", {}, title), ...lines);
  return {
    elements: [h("header", {}, heading, label.element, saveButton, wait, otherWay)],
    update,
  };
}
