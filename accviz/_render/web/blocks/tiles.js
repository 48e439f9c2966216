// Headline figures, each with its interval and a tick to set it against.

import { h, holdHeight, place, setText } from "../dom.js";
import { writtenRange } from "../format.js";
import { mark, tone } from "../parts/plot.js";
import { showFigure } from "./intervals.js";

/** @import {View} from "../dom.js" */
/** @import {Store} from "../store.js" */

/** @param {Data.Interval} tile @param {Store} store */
function tileView(tile, store) {
  const value = h("b", { "data-test": tile.key?.replaceAll("_", "-") });
  const [range, caption] = [h("span", { title: "95% interval" }), h("p")];
  const [filled, interval, tick] = ["filled", "interval", "tick"].map((kind) =>
    h("i", { class: kind }),
  );
  const element = h(
    "div",
    { class: `tile ${tone(tile.tone)}` },
    h("div", { class: "name" }, mark(""), tile.title),
    h("div", { class: "value" }, value, " ", range),
    h("div", { class: "meter" }, filled, interval, tick),
    caption,
  );
  return {
    element,
    update() {
      const [low, high] = [store.number(tile.low), store.number(tile.high)];
      showFigure(value, tile, store);
      setText(range, writtenRange(low, high, tile.style === "percent"));
      place(filled, 0, store.now(tile.value) || 0);
      place(interval, low, high);
      place(tick, store.number(tile.tick));
      setText(caption, store.words(tile.caption));
    },
  };
}

/**
 * Return the row of tiles, which has no title.
 * @param {Data.Intervals} block
 * @param {Data.Section} _section
 * @param {Store} store
 * @returns {View}
 */
export function tiles({ rows }, _section, store) {
  const views = rows.map((tile) => tileView(tile, store));
  const element = h(
    "div",
    { class: "tiles", style: `--tiles:${views.length}` },
    ...views.map((view) => view.element),
  );
  return {
    elements: [element],
    update() {
      holdHeight(element, store.isHeld);
      for (const view of views) view.update();
    },
  };
}
