// Say when what the page shows is not what Python holds, or not what the notebook will save.

import { h, setText } from "../dom.js";

/** @import {Store} from "../store.js" */

const DISCONNECTED = "Not connected";
/** Each has a label, and a sentence to go under the slider. */
const NOTICES = {
  disconnected: [
    DISCONNECTED,
    "This page is not connected to Python, so moving the slider changes neither the report nor the saved notebook. Unless the kernel is only busy, run the cell again.",
  ],
  snapshot: [DISCONNECTED, "This page is a snapshot. Moving its slider changes nothing in Python."],
  unanswered: [
    DISCONNECTED,
    "Python has not answered, so the report has not moved yet. A busy kernel will catch up. If it has stopped, run the cell again.",
  ],
  approximate: [
    DISCONNECTED,
    "Python has not answered, so this page shows the closest result that it has. A busy kernel will catch up. If it has stopped, run the cell again.",
  ],
  unsaved: [
    "Not saved",
    "Python has this threshold, but the saved notebook will open at an earlier one. To save it, set it in your code and run the cell again.",
  ],
};

/** @param {Store} store @returns {string[]} */
function noticeNow(store) {
  const { host, trouble, threshold, opened, content } = store;
  if (store.refusal) return ["Not set", `Python rejected that. ${store.refusal}`];
  if (trouble === "unanswered" && store.isApproximate) return NOTICES.approximate;
  if (host.kernel) return trouble ? NOTICES[trouble] : [];
  if (host.place === "notebook") return NOTICES.disconnected;
  const { zone } = store.chosen;
  const hasMoved =
    (Boolean(zone || content.goals) && threshold !== opened.threshold) ||
    (zone && store.upper !== (zone.bounds.high ?? Infinity));
  return host.place === "snapshot" && hasMoved ? NOTICES.snapshot : [];
}

/** @param {Store} store @param {"label" | "sentence"} part */
export function notice(store, part) {
  const element =
    part === "label"
      ? h("span", { class: "notice label" })
      : h("p", { class: "notice", role: "status", "data-test": "notice" });
  return {
    element,
    update() {
      const text = noticeNow(store)[part === "label" ? 0 : 1] ?? "";
      setText(element, text);
      element.hidden = !text;
    },
  };
}
