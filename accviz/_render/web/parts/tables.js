// Tables, and what goes with them: bars in cells, scrolling and paging.

import { button, h, setFigure, setText } from "../dom.js";
import { amount } from "../format.js";

/** @import {Child} from "../dom.js" */

/** @param {Child[]} headings @param {HTMLElement[]} rows */
export function htmlTable(headings, rows, kind = "") {
  const cells = headings.map((heading) => (heading ? h("th", { scope: "col" }, heading) : h("td")));
  return h(
    "table",
    { class: kind },
    h("thead", {}, h("tr", {}, ...cells)),
    h("tbody", {}, ...rows),
  );
}

/** @param {Child} heading @param {(HTMLElement | string)[]} cells */
export function row(heading, ...cells) {
  const rest = cells.map((cell) => (typeof cell === "string" ? h("td", {}, cell) : cell));
  return h("tr", {}, h("th", { scope: "row" }, heading), ...rest);
}

/**
 * Return a box in which a wide table scrolls sideways, by keyboard too.
 * @param {string} name
 * @param {HTMLElement[]} content
 */
export function scroller(name, ...content) {
  return h(
    "div",
    { class: "scroller", tabindex: 0, role: "group", "aria-label": name },
    ...content,
  );
}

/**
 * Return a cell whose number stands on a bar.
 * @param {string} why The reason for an n/a.
 */
export function barCell(why = "", kind = "") {
  const bar = h("span", { class: `bar ${kind}` });
  return {
    element: h("td", { class: "has-bar" }, bar),
    /** @param {number} value @param {string} text */
    set(value, text, share = value) {
      setFigure(bar, value, text, why);
      // A whole percent is about a pixel, and most steps then leave the bar alone.
      bar.style.backgroundSize = `${Math.round(100 * share) || 0}% 100%`;
    },
  };
}

/**
 * Return the buttons Previous and Next, with a range such as "1–10 of 45".
 * @param {string} noun
 * @param {(step: number) => void} turn
 */
export function pager(noun, turn) {
  const where = h("span");
  const [back, forth] = [-1, 1].map((step) => {
    const control = button(
      "chip",
      () => control.ariaDisabled === "true" || turn(step),
      step < 0 ? "Previous" : "Next",
    );
    control.ariaLabel = `${control.textContent} ${noun}`;
    return control;
  });
  return {
    element: h("div", { class: "pager" }, where, back, forth),
    /** @param {number} start @param {number} shown @param {number} total */
    set(start, shown, total) {
      const range = `${amount(start + 1)}–${amount(start + shown)} of ${amount(total)}`;
      setText(where, total ? range : `No ${noun}`);
      // Not `disabled`, which would drop the keyboard's focus on the last page.
      back.ariaDisabled = String(start === 0);
      forth.ariaDisabled = String(start + shown >= total);
    },
  };
}
