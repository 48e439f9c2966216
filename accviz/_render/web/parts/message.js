// A paragraph under a block.

import { h, rowsLink, setText } from "../dom.js";
import { sentences } from "../format.js";

/** @import {View} from "../dom.js" */
/** @import {Store} from "../store.js" */

/**
 * Return advice for Python, with the name that the notebook has for the report.
 * @param {string} how
 * @param {Store} store
 */
export const inUsersNames = (how, store) =>
  how.replace(/\breport\.(?=\w)/g, () => `${store.variable || "report"}.`);

/** @param {Data.Message} message @param {Store} store @returns {Required<View>} */
export function messageView({ text, link, selection, term, how, is_footnote, key }, store) {
  const hint = store.hasPython && how && inUsersNames(how, store);
  const [opening, rest] = [rowsLink(store, selection), h(term ? "dd" : "span")];
  const element = term
    ? h("div", {}, h("dt", {}, term), rest)
    : h(
        "p",
        { class: is_footnote ? "note-line" : "prose" },
        link ? opening : null,
        link ? " " : null,
        rest,
      );
  if (key) (link ? opening : element).dataset.test = key;
  return {
    elements: [element],
    update() {
      setText(opening, store.words(link));
      const words = sentences(store.words(text), hint);
      setText(rest, words);
      element.hidden = !words;
    },
  };
}
