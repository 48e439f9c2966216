// Figures with their intervals: as dots on a shared scale, or as a table.

import { breakable, h, place, setFigure, setText, titled } from "../dom.js";
import { written } from "../format.js";
import { mark, percentScale, scaleAround, tickLabels, tone } from "../parts/plot.js";
import { htmlTable, row } from "../parts/tables.js";

/** @import {View} from "../dom.js" */
/** @import {Store} from "../store.js" */

/** @param {number} value @param {Data.Interval} data @param {Store} store */
const inStyle = (value, { style, decimals }, store) =>
  written(value, style, store.number(decimals) || 0);

/** @param {HTMLElement} element @param {Data.Interval} data @param {Store} store */
function showFigure(element, data, store) {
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
 * Return a scale and its ticks that reach only as far as some shares do.
 * @param {number[]} shares
 * @param {Data.Interval} figure
 * @returns {ReturnType<typeof percentScale>}
 */
function croppedScale(shares, figure) {
  const { along, label } = scaleAround(shares, figure);
  return { share: along, ticks: [0, 1, 2, 3, 4].map((i) => [i / 4, label(i)]) };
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
export function dots({ rows, is_zoomed, is_cropped, key }, section, store) {
  /** @param {Data.Interval} data */
  const extent = ({ value, low, high, tick, samples = [] }) => [
    ...samples,
    ...[value, low, high, tick].flatMap((series) => (series ? store.all(series) : [])),
  ];
  const { ticks, share } = is_cropped
    ? croppedScale(rows.flatMap(extent), rows[0])
    : percentScale(is_zoomed ? rows.flatMap(extent) : [0]);
  const lines = rows.map((data) =>
    dotRow(data, share, store, h("span", {}, ...breakable(data.title))),
  );
  for (const [i, { element }] of lines.entries())
    element.classList.toggle("lit", Boolean(rows[i].is_highlighted));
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
export function intervalTable({ rows, other_title: otherTitle }, section, store) {
  const headings = ["Metric", "Value", "95% interval", ...(otherTitle ? [otherTitle] : [])];
  const cells = rows.map(({ key }) => [
    h("td", { "data-test": key }),
    ...headings.slice(2).map(() => h("td", { class: "quiet" })),
  ]);
  const lines = rows.map(({ title }, i) => row(title, ...cells[i]));
  return {
    elements: [titled(section, htmlTable(headings, lines))],
    update() {
      for (const [i, data] of rows.entries()) {
        const [figure, interval, other] = cells[i];
        /** @param {Data.Interval["low"][]} series */
        const text = (...series) =>
          Number.isNaN(store.number(series[0]))
            ? ""
            : series.map((one) => inStyle(store.number(one), data, store)).join(" to ");
        showFigure(figure, data, store);
        setText(interval, text(data.low, data.high));
        if (other) setText(other, text(data.other));
      }
    },
  };
}
