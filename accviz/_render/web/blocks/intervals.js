// Figures with their intervals: as dots on a shared scale, or as a table.

import { h, place, setFigure, setText, titled } from "../dom.js";
import { written } from "../format.js";
import { mark, percentScale, tickLabels, tone } from "../parts/plot.js";
import { htmlTable, row } from "../parts/tables.js";

/** @import {View} from "../dom.js" */
/** @import {Store} from "../store.js" */

/** @param {number} value @param {Data.Interval} data @param {Store} store */
const inStyle = (value, { style, decimals }, store) =>
  written(value, style, store.number(decimals) || 0);

/** @param {HTMLElement} element @param {Data.Interval} data @param {Store} store */
export function showFigure(element, data, store) {
  const value = store.now(data.value);
  setFigure(element, value, data.text ?? inStyle(value, data, store), data.why_undefined ?? "");
}

/**
 * @param {Data.Interval} data
 * @param {(value: number) => number} share Returns how far along the scale a value lies.
 * @param {Store} store
 * @param {Node | string} name
 */
export function dotRow(data, share, store, name = data.title) {
  const kind = tone(data.tone);
  const [interval, tick, dot] = [
    h("i", { class: "interval" }),
    h("i", { class: "tick" }),
    mark("point"),
  ];
  const rail = h("span", { class: `rail ${kind}` }, interval, tick, !data.samples && dot);
  for (const sample of data.samples ?? [])
    place(rail.appendChild(mark("point faint")), share(sample));
  const [figure, caption] = [h("span", { "data-test": data.key }), h("small")];
  const element = h(
    "div",
    { class: "dot-row" },
    h("span", {}, name),
    rail,
    h("span", { class: "figure" }, figure, caption),
  );
  return {
    element,
    figure,
    update() {
      const [value, low, high, reference] = [data.value, data.low, data.high, data.tick].map(
        (series) => share(store.number(series)),
      );
      place(dot, value);
      place(interval, low, high);
      place(tick, reference);
      showFigure(figure, data, store);
      setText(caption, store.words(data.caption));
    },
  };
}

/**
 * Return the row of tick labels that goes under the dots.
 * @param {import("../parts/plot.js").Ticks} ticks
 * @param {Node} [beside]
 */
export function scaleRow(ticks, beside) {
  const labels = tickLabels(ticks.filter((_, i) => i % 2 === 0));
  const scale = h("span", { class: "ticks", "aria-hidden": "true" }, ...labels);
  return h("div", { class: "dot-row" }, h("span", {}, beside), scale);
}

/**
 * @param {Data.Intervals} block
 * @param {Data.Section} section
 * @param {Store} store
 * @returns {View}
 */
export function dots({ rows, is_zoomed, key }, section, store) {
  /** @param {Data.Interval} data */
  const extent = ({ value, low, tick, samples = [] }) => [
    ...samples,
    ...[value, low, tick].flatMap((series) => (series ? store.all(series) : [])),
  ];
  const { ticks, share } = percentScale(is_zoomed ? rows.flatMap(extent) : [0]);
  const lines = rows.map((data) => dotRow(data, share, store));
  const chart = h(
    "div",
    { class: "dots", "data-test": key },
    ...rows.flatMap(({ group }, i) => [group && h("h4", {}, group), lines[i].element]),
    scaleRow(ticks),
  );
  return {
    elements: [titled(section, chart)],
    update() {
      for (const line of lines) line.update();
    },
  };
}

/**
 * @param {Data.Intervals} block
 * @param {Data.Section} section
 * @param {Store} store
 * @returns {View}
 */
export function intervalTable({ rows }, section, store) {
  const cells = rows.map(({ key }) => [h("td", { "data-test": key }), h("td", { class: "quiet" })]);
  const lines = rows.map(({ title }, i) => row(title, ...cells[i]));
  return {
    elements: [titled(section, htmlTable(["Metric", "Value", "95% interval"], lines))],
    update() {
      for (const [i, data] of rows.entries()) {
        const [[figure, interval], ends] = [cells[i], [data.low, data.high].map(store.number)];
        showFigure(figure, data, store);
        setText(
          interval,
          Number.isNaN(ends[0]) ? "" : ends.map((end) => inStyle(end, data, store)).join(" to "),
        );
      }
    },
  };
}
