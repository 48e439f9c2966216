// Keep from the host the keys that the page uses, and leave it the rest, such as Ctrl+S.
//
// A host cannot see into the shadow root, so it would take a typed digit for one of its shortcuts.

/** @type {[string, RegExp][]} Each kind of control but a text box, and its keys. */
const KEYS_USED = [
  ["input", /^(Arrow\w+|Page\w+|Home|End)$/],
  ["button, summary, .cell", /^(Enter| )$/],
  [".cell", /^Arrow/],
  [".scroller", /^Arrow(Left|Right)$/],
];
const EDITING_SHORTCUT = /^([acvxyzZ]|Arrow\w+|Backspace|Delete|Home|End)$/;

/** @param {KeyboardEvent} event */
export const isUnmodified = (event) =>
  !(event.ctrlKey || event.metaKey || event.altKey || event.shiftKey);

/** @param {KeyboardEvent} event */
function editsText({ key, ctrlKey, metaKey, altKey }) {
  if (/^(Enter|Escape|Tab|F\d+)$/.test(key)) return false;
  // Ctrl with Alt is AltGr, which types a letter.
  return !(ctrlKey || metaKey) || altKey || EDITING_SHORTCUT.test(key);
}

/** @param {KeyboardEvent} event */
function isUsed(event) {
  const [target, { key }] = [/** @type {HTMLElement} */ (event.composedPath()[0]), event];
  if (target.matches('input:not([type="range"])'))
    return key === "Enter" ? isUnmodified(event) : editsText(event);
  const isListed = KEYS_USED.some(([control, keys]) => target.matches(control) && keys.test(key));
  return isListed && isUnmodified(event);
}

/** @param {HTMLElement} frame Inside the shadow root. @param {HTMLElement} element Its host. */
export function keepOwnKeys(frame, element) {
  frame.addEventListener("keydown", (event) => isUsed(event) && event.stopPropagation());
  // Notebook 7 hears a key before the page does, unless this mark is there by then.
  /** @param {KeyboardEvent} event */
  function mark(event) {
    element.toggleAttribute("data-lm-suppress-shortcuts", isUsed(event));
  }
  frame.addEventListener("focusin", () => window.addEventListener("keydown", mark, true));
  frame.addEventListener("focusout", () => window.removeEventListener("keydown", mark, true));
}
