// A box for a typed number. The browser's own would drop the comma of "0,25" in silence.

import { fill, h } from "../dom.js";
import { isUnmodified } from "../keys.js";

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const THOUSANDS = /^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/;
// As 16.500 is, since a decimal would have no need of its last zero.
const THOUSANDS_BY_POINT = /^[1-9]\d{0,2}\.\d\d0$/;

/**
 * Read a number with a decimal point or comma, or say what to type instead.
 * @param {string} typed
 * @returns {number | string}
 */
export function readNumber(typed) {
  const text = typed.normalize("NFKC").replace(/\s/g, "").replace("−", "-");
  const [plain, withPoint] = [
    text.replaceAll(THOUSANDS.test(text) ? "," : ".", ""),
    text.replace(",", "."),
  ];
  if (THOUSANDS.test(text) || THOUSANDS_BY_POINT.test(text))
    return NUMBER.test(withPoint)
      ? `Type ${plain} or ${Number(withPoint)}, since ${text} could be either.`
      : Number(plain);
  const isNumber = NUMBER.test(withPoint) && Number.isFinite(Number(withPoint));
  return isNumber ? Number(withPoint) : "Type a number, in digits.";
}

/**
 * Read a price or a count, as the page writes them too: "15,000" or "1.5M".
 * @param {string} typed
 * @returns {number | string}
 */
export function readAmount(typed) {
  const [, digits, unit] =
    /^(.*?)([kKMB]?)$/.exec(typed.normalize("NFKC").replace(/[\s\p{Sc}]/gu, "")) ?? [];
  const number = readNumber(THOUSANDS.test(digits) && !unit ? digits.replaceAll(",", "") : digits);
  if (typeof number === "string" || !unit) return number;
  return Number((number * 1000 ** " KMB".indexOf(unit.toUpperCase())).toPrecision(15));
}

/**
 * Return the box that is being typed in, if any.
 * @param {Element} inPage
 */
function typingField(inPage) {
  const { activeElement: focused } = /** @type {ShadowRoot} */ (inPage.getRootNode());
  return focused instanceof HTMLInputElement && isEdited(focused) ? focused : undefined;
}

/**
 * Take any typing as entered. A touch elsewhere leaves the focus in a phone's box.
 * @param {Element} inPage
 */
export const enterTyping = (inPage) => typingField(inPage)?.blur();

/**
 * Have a click enter any typing first. If the press did, the page would change, and could move the
 * button from under the pointer before the click.
 * @param {HTMLElement} root
 */
export function enterTypingOnClick(root) {
  /** @param {Event} event */
  const controlOf = ({ target }) =>
    typingField(root) && /** @type {Element} */ (target).closest("button, summary, .cell");
  root.addEventListener("mousedown", (event) => controlOf(event) && event.preventDefault());
  root.addEventListener("click", (event) => controlOf(event) && enterTyping(root), true);
}

/**
 * Return whether a box holds typing that has not been entered.
 * @param {HTMLInputElement} field
 */
export const isEdited = (field) => field.hasAttribute("data-edited");

/**
 * Return a box that reports its text on Enter, and also on leaving or saving if it was edited.
 * @param {import("../dom.js").Attributes} attributes
 * @param {(text: string, wasEdited: boolean) => void} onEntered
 */
export function numberField(attributes, onEntered) {
  const field = h("input", { class: "number", autocomplete: "off" });
  function enter() {
    const wasEdited = isEdited(field);
    field.removeAttribute("data-edited");
    onEntered(field.value, wasEdited);
  }
  field.addEventListener("input", () => field.setAttribute("data-edited", ""));
  field.addEventListener("blur", () => isEdited(field) && enter());
  field.addEventListener("keydown", (event) => {
    const { key, ctrlKey, metaKey } = event;
    const isEnter = key === "Enter" && isUnmodified(event);
    const actsOnIt =
      /^(Enter|ArrowUp|ArrowDown)$/.test(key) || ((ctrlKey || metaKey) && key === "s");
    if (isEnter) event.preventDefault();
    if (isEnter || (actsOnIt && isEdited(field))) enter();
  });
  // Its own listeners come first, so that an arrow key steps from what was typed.
  return fill(field, attributes, []);
}
