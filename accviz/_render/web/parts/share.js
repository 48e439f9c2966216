// The box in which a reader with a kernel types any share for the low-confidence slice.

import { h, setText } from "../dom.js";
import { asShare } from "../format.js";
import { isEdited, numberField, readNumber } from "./number.js";

/**
 * Return the box, and a hint that shows when the text is not a valid share.
 * @param {import("../store.js").Store} store
 */
export function shareBox(store) {
  const hint = h("p", { class: "notice", role: "status", hidden: true });
  /** @param {string} text */
  function take(text) {
    const typed = readNumber(text.replace(/[%％]/, ""));
    const isShare = typeof typed === "number" && typed > 0 && typed <= 100;
    hint.hidden = isShare || !text.trim();
    setText(hint, "Type a percentage above 0 and up to 100, such as 2.5.");
    if (isShare) store.chooseShare(asShare(typed));
  }
  const label = "Percentage of least confident rows";
  const box = numberField(
    { inputmode: "decimal", "aria-label": label, "data-test": "share" },
    take,
  );
  return {
    element: h("label", { class: "typed quiet" }, "Least confident", box, "%"),
    hint,
    /** What was typed stays until its slice has come. */
    update() {
      if (box.value && hint.hidden && !store.isApproximate && !isEdited(box)) box.value = "";
    },
  };
}
