// A box for a typed number. The browser's own would drop the comma of "0,25" in silence.

import { h } from "../dom.js";
import { isUnmodified } from "../keys.js";

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const THOUSANDS = /^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/;

/** Read a number with a decimal point or comma, or say what to type instead. @param {string} typed @returns {number | string} */
export function readNumber(typed) {
  const text = typed.normalize("NFKC").replace(/\s/g, "").replace("−", "-");
  const [plain, withPoint] = [text.replaceAll(",", ""), text.replace(",", ".")];
  if (THOUSANDS.test(text))
    return NUMBER.test(withPoint)
      ? `Type ${plain} or ${Number(withPoint)}, since ${text} could be either.`
      : Number(plain);
  const isNumber = NUMBER.test(withPoint) && Number.isFinite(Number(withPoint));
  return isNumber ? Number(withPoint) : "Type a number, in digits.";
}

/** It reports its text on Enter, and on leaving if that was edited. @param {import("../dom.js").Attributes} attributes @param {(text: string) => void} onEntered */
export function numberField(attributes, onEntered) {
  let isEdited = false;
  function enter() {
    isEdited = false;
    onEntered(field.value);
  }
  const field = h("input", { class: "number", autocomplete: "off", ...attributes });
  field.addEventListener("input", () => {
    isEdited = true;
  });
  field.addEventListener("blur", () => isEdited && enter());
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !isUnmodified(event)) return;
    event.preventDefault();
    enter();
  });
  return field;
}
