// A plot that stretches with the page: lines in SVG, and labels and marks in HTML, so that
// nothing needs measuring. Coordinates are shares of the way across and up.

import { along, h, place, svg } from "../dom.js";

/** @typedef {[number, string][]} Ticks */

/** @type {Ticks} */
export const PERCENT_TICKS = [0, 25, 50, 75, 100].map((tick) => [tick / 100, `${tick}%`]);

const STEPS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2];

/** Return the CSS class that sets a colour and a mark. */
export const tone = (number = 0) => `tone-${number}`;

/**
 * Return a small shape, so that colour is not all that tells series apart.
 * @param {string} kind
 */
export const mark = (kind) => h("i", { class: `mark ${kind}` });

/**
 * Return a scale and its ticks, from a round share that none of `shares` is under, up to 100%.
 * @param {number[]} shares
 */
export function percentScale(shares) {
  const least = Math.min(...shares.filter(Number.isFinite));
  const step = [0.25, 0.5, 1, 2.5, 5, 10].find((size) => 100 - 4 * size <= 100 * least) ?? 25;
  const low = 1 - (4 * step) / 100;
  return {
    /** @type {Ticks} */
    ticks: [0, 1, 2, 3, 4].map((i) => [i / 4, `${100 - (4 - i) * step}%`]),
    /** @param {number} value */
    share: (value) => (value - low) / (1 - low),
  };
}

/**
 * Return a round scale of four steps that holds some shares.
 * @param {number[]} shares
 * @param {{style: string}} figures How they are written.
 */
export function scaleAround(shares, { style }) {
  const known = shares.filter(Number.isFinite);
  const [least, most] = [Math.min(1, ...known), Math.max(0, ...known)];
  /** @param {number} step */
  const lowAt = (step) => Math.max(Math.min(Math.floor(least / step) * step, 1 - 4 * step), 0);
  const step = STEPS.find((size) => lowAt(size) + 4 * size >= most) ?? 0.25;
  const [times, unit] = style === "percent" ? [100, "%"] : [1, ""];
  return {
    /** @param {number} share */
    along: (share) => (share - lowAt(step)) / (4 * step),
    /** @param {number} steps */
    label: (steps) => `${Number((times * (lowAt(step) + steps * step)).toFixed(3))}${unit}`,
  };
}

/**
 * Return a scale and its ticks, from 0 up to a share.
 * @param {number} most
 */
export function scaleUpTo(most) {
  return {
    /** @type {Ticks} */
    ticks: PERCENT_TICKS.map(([at]) => [at, `${Number((100 * at * most).toPrecision(3))}%`]),
    /** @param {number} value */
    share: (value) => value / most,
  };
}

/**
 * Return the labels along the foot of a plot.
 * @param {Ticks} ticks
 */
export function tickLabels(ticks) {
  return ticks.map(([at, text]) => h("span", { style: `left:${along(at)}` }, text));
}

/**
 * Return SVG path data through points, broken where one is missing.
 * @param {number[]} xs
 * @param {number[]} ys
 */
export function pathThrough(xs, ys) {
  let pen = "M";
  const steps = xs.map((x, i) => {
    const y = ys[i];
    const isThere = !Number.isNaN(x + y);
    const step = isThere ? `${pen}${(1000 * x).toFixed(1)} ${(1000 * (1 - y)).toFixed(1)}` : "";
    pen = isThere ? "L" : "M";
    return step;
  });
  return steps.join("");
}

/**
 * Return an SVG that fills its parent.
 * @param {SVGElement[]} children
 */
export function canvas(...children) {
  const attributes = {
    viewBox: "0 0 1000 1000",
    preserveAspectRatio: "none",
    "aria-hidden": "true",
  };
  return svg("svg", attributes, ...children);
}

/**
 * Return the area inside the axes, with its grid lines and their labels.
 * @param {Ticks} ticks
 * @param {string} description
 */
export function plotArea(ticks, description) {
  const lines = canvas();
  const grid = ticks.map(([at, text]) =>
    h("div", { class: "gridline", style: `bottom:${along(at)}` }, h("span", {}, text)),
  );
  const element = h(
    "div",
    { class: "area", role: "img", "aria-label": description },
    ...grid,
    lines,
  );
  return {
    element,
    /** @param {string} kind @param {number[]} xs @param {number[]} ys */
    line(kind, xs = [], ys = []) {
      return lines.appendChild(svg("path", { class: `line ${kind}`, d: pathThrough(xs, ys) }));
    },
    /** @param {string} kind */
    point(kind, x = Number.NaN, y = Number.NaN) {
      const point = element.appendChild(mark(`point ${kind}`));
      /** @param {number} across @param {number} up */
      const moveTo = (across, up) => {
        place(point, Number.isNaN(up) ? null : across);
        point.style.bottom = along(up);
      };
      moveTo(x, y);
      return { element: point, moveTo };
    },
  };
}

/**
 * Return a small plot with named axes.
 * @param {string} across
 * @param {string} up
 */
export function plot(across, up, xTicks = PERCENT_TICKS, yTicks = PERCENT_TICKS) {
  const area = plotArea(yTicks, `${up} against ${across}`);
  const figure = h(
    "div",
    { class: "plot" },
    h("div", { class: "up" }, up),
    area.element,
    h("div", { class: "ticks" }, ...tickLabels(xTicks)),
    h("div", { class: "across" }, across),
  );
  return { ...area, figure };
}
