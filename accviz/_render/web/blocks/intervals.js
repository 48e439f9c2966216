// Figures with their intervals: as dots on a shared scale, or as a table.

import { h, opener, place, setFigure, setText, titled } from "../dom.js";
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

/** @param {Data.Interval} data @param {(value: number) => number} share Of the way along. @param {Store} store */
function dotRow(data, share, store) {
  const kind = tone(data.tone);
  const [interval, tick, dot] = [
    h("i", { class: "interval" }),
    h("i", { class: "tick" }),
    mark("point"),
  ];
  const rail = h("span", { class: `rail ${kind}` }, interval, tick, !data.samples && dot);
  for (const each of data.samples ?? []) place(rail.appendChild(mark("point faint")), share(each));
  const [figure, caption] = [h("span", { "data-test": data.key }), h("small")];
  const element = h(
    "div",
    { class: data.is_lit ? "dot-row lit" : "dot-row" },
    h("span", {}, opener(store, data.selection, data.title)),
    rail,
    h("span", { class: "figure" }, figure, caption),
  );
  return {
    elements: [data.group && h("h4", {}, data.group), element],
    update() {
      const [value, low, high, reference] = [data.value, data.low, data.high, data.tick].map(
        (each) => share(store.number(each)),
      );
      place(dot, value);
      place(interval, low, high);
      place(tick, reference);
      showFigure(figure, data, store);
      setText(caption, store.words(data.caption));
    },
  };
}

/** @param {Data.Intervals} block @param {Data.Section} section @param {Store} store @returns {View} */
export function dots({ rows, is_zoomed, key }, section, store) {
  /** @param {Data.Interval} data */
  const extent = ({ value, low, tick, samples = [] }) => [
    ...samples,
    ...[value, low, tick].flatMap((each) => (each ? store.all(each) : [])),
  ];
  const { ticks, share } = percentScale(is_zoomed ? rows.flatMap(extent) : [0]);
  const lines = rows.map((data) => dotRow(data, share, store));
  const labels = h("span", { class: "ticks" }, ...tickLabels(ticks.filter((_, i) => i % 2 === 0)));
  const scale = h("div", { class: "dot-row", "aria-hidden": "true" }, h("span"), labels);
  const chart = h(
    "div",
    { class: "dots", "data-test": key },
    ...lines.flatMap((line) => line.elements),
    scale,
  );
  return {
    elements: [titled(section, chart)],
    update() {
      for (const line of lines) line.update();
    },
  };
}

/** @param {Data.Intervals} block @param {Data.Section} section @param {Store} store @returns {View} */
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
