// A paragraph under a block.

import { h, rowsLink, setText } from "../dom.js";

/** @import {View} from "../dom.js" */
/** @import {Store} from "../store.js" */

/** @param {Data.Message} message @param {Store} store @returns {Required<View>} */
export function messageView({ text, link, selection, term, is_footnote, key }, store) {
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
      setText(rest, store.words(text));
      element.hidden = !store.words(text);
    },
  };
}
