// Build and update elements. All text goes in as text, never as markup.

/** @typedef {Node | string | null | false | undefined} Child */
/** @typedef {{elements: HTMLElement[], update?: () => void}} View Builds its DOM once, and then only updates it. */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>} Attributes */

/**
 * Add attributes, `on…` listeners and children to an element, and return it.
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value || value === 0) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * Create an HTML element.
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * Create an SVG element.
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Set an element's text. An unchanged text node is left alone, which saves styling and layout.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  const node = element.firstChild;
  if (!(node instanceof Text)) element.textContent = text;
  else if (node.data !== text) node.data = text;
}

/**
 * Return a name with a place to break between its words, as in RandomForest or random_forest, and
 * within any word that is too long for a narrow column.
 * @param {string} name
 */
export const breakable = (name) =>
  name
    .replace(/(\p{Ll})(?=\p{Lu})|(_)/gu, "$1$2\0")
    .replace(/[^\s\0]{12}(?=[^\s\0]{3})/gu, "$&\0")
    .split("\0")
    .flatMap((part, i) => (i ? [h("wbr"), part] : part));

/**
 * Set an attribute only if it changes, since any write costs styling.
 * @param {Element} element
 * @param {string} name
 * @param {string} value
 */
export function setAttribute(element, name, value) {
  if ((element.getAttribute(name) ?? "") !== value) element.setAttribute(name, value);
}

/**
 * Show a number, with the reason on hover where there is none.
 * @param {HTMLElement} element
 * @param {number} value
 * @param {string} text
 * @param {string} why
 */
export function setFigure(element, value, text, why) {
  setText(element, text);
  setAttribute(
    element,
    "title",
    Number.isNaN(value) ? why || "There are no rows to evaluate." : "",
  );
  setAttribute(element, "data-value", Number.isNaN(value) ? "" : value.toFixed(6));
}

/**
 * Return a share as a CSS percentage, clipped to 0–100%.
 * @param {number} share
 */
export const along = (share) => `${(100 * Math.min(Math.max(share, 0), 1)).toFixed(3)}%`;

/**
 * Put an element a share of the way across its parent, or stretch it between two.
 * @param {HTMLElement} element
 * @param {number | null | undefined} from
 * @param {number} [to]
 */
export function place(element, from, to) {
  element.hidden = !Number.isFinite(from);
  if (element.hidden) return;
  element.style.left = along(Number(from));
  if (to !== undefined) element.style.right = along(1 - to);
}

/**
 * Fix an element's height during a drag, so that its text cannot push the slider from under the
 * pointer.
 * @param {HTMLElement} element
 * @param {boolean} isHeld
 * @param {"height" | "minHeight"} property
 */
export function holdHeight(element, isHeld, property = "height") {
  if (isHeld) element.style[property] ||= `${element.getBoundingClientRect().height}px`;
  else element.style[property] = "";
}

/**
 * Make a change that may move an element up or down, and scroll so that it stays in its place.
 * @param {Element} element
 * @param {() => void} change
 */
export function keepInPlace(element, change) {
  const { top } = element.getBoundingClientRect();
  change();
  const moved = () =>
    element.getClientRects().length ? element.getBoundingClientRect().top - top : 0;
  /** @type {Element | null} */
  let ancestor = /** @type {ShadowRoot} */ (element.getRootNode()).host;
  for (; ancestor && Math.abs(moved()) >= 1; ancestor = ancestor.parentElement)
    ancestor.scrollTop += moved();
}

/**
 * Return a section with a title and a question.
 * @param {{title: string, question: string}} section
 * @param {Child[]} children
 */
export function titled({ title, question }, ...children) {
  return h("section", {}, h("h3", {}, title), h("p", { class: "question" }, question), ...children);
}

/** @param {string} kind @param {() => void} onclick @param {Child[]} children */
export function button(kind, onclick, ...children) {
  return h("button", { type: "button", class: kind, onclick }, ...children);
}

/**
 * Return a link that copies some text, and says whether it could.
 * @param {string} words
 * @param {() => string} text
 */
export function copyButton(words, text) {
  function copy() {
    // The newer clipboard API is closed to frames, and to pages that come by plain HTTP.
    const field = h("textarea", { style: "position:fixed;opacity:0" }, text());
    link.after(field);
    field.select();
    const isCopied = document.execCommand("copy");
    field.remove();
    link.focus();
    setText(link, isCopied ? "Copied" : "Could not copy");
    setTimeout(() => setText(link, words), 1500);
  }
  const link = button("link", copy, words);
  return link;
}

/**
 * Return a link that opens some rows, or plain text if the page cannot show rows.
 * @param {import("./store.js").Store} store
 * @param {Data.Selection | undefined} selection
 * @param {Child[]} children
 */
export function rowsLink(store, selection, ...children) {
  if (!selection || !store.hasRows) return h("span", {}, ...children);
  // A copy, so that a second click is not taken for a turn of the page.
  return button("link", () => store.select(structuredClone(selection)), ...children);
}
