// One metric for every subgroup: as dots with intervals, or for periods as a line with a band.

import { button, h, place, rowsLink, setAttribute, setFigure, setText, titled } from "../dom.js";
import { counted, decimal, NOT_AVAILABLE, percent } from "../format.js";
import { mark, PERCENT_TICKS, pathThrough, plot, scaleAround, tone } from "../parts/plot.js";
import { inTurns } from "../parts/turns.js";
import { subgroupWarnings } from "../remarks.js";
import { scaleRow } from "./intervals.js";

/** @import {View} from "../dom.js" */
/** @import {Store} from "../store.js" */
/** @typedef {(subgroup: number) => number[]} Figures Returns a subgroup's value, and both ends of its interval. */
/** @typedef {{element: HTMLElement, show: (metric: Data.BreakdownMetric, figuresOf: Figures) => void}} Part */
/** @typedef {{metric: Data.BreakdownMetric, figuresOf: Figures, along: (share: number) => number}} Drawn */

const MOST_TICKS = 6;
// Of more than a few subgroups, so many are drawn anew at one step of a drag.
const [FEW_SUBGROUPS, SUBGROUPS_A_TURN] = [6, 2];

/**
 * Return the texts of a value and of its interval.
 * @param {Data.BreakdownMetric} metric
 * @param {number[]} figures
 */
function inWords({ style }, [value, ...ends]) {
  if (Number.isNaN(value)) return [NOT_AVAILABLE, ""];
  if (style !== "percent") return [decimal(value), ends.map((end) => decimal(end, 3)).join("–")];
  return [percent(value, 1), `${ends.map((end) => decimal(100 * end, 1)).join("–")}%`];
}

/** @param {Data.BreakdownColumn} column @param {string} key @param {Store} store @returns {Part} */
function dots({ names, sizes, selections, n_periods: first }, key, store) {
  const rows = names.slice(first).map((name, rank) => {
    const i = first + rank;
    const [interval, tick] = ["interval", "tick"].map((kind) => h("i", { class: kind }));
    const [dot, figure, range] = [mark("point"), h("b", { "data-test": `${key}-${i}` }), h("span")];
    const element = h(
      "div",
      { class: "dot-row" },
      h(
        "span",
        {},
        rowsLink(store, selections[i], name),
        " ",
        h("span", { class: "quiet" }, sizes[i]),
      ),
      h("span", { class: "rail" }, interval, tick, dot),
      h("span", { class: "figure" }, h("div", {}, figure, " ", range)),
    );
    /** @param {Drawn} drawn */
    function draw({ metric, figuresOf, along }) {
      const figures = figuresOf(i);
      const [text, ends] = inWords(metric, figures);
      place(dot, along(figures[0]));
      place(interval, along(figures[1]), along(figures[2]));
      place(tick, along(store.now(metric.whole)));
      setFigure(figure, figures[0], text, metric.why_undefined);
      setText(range, ends);
    }
    return { i, element, draw };
  });
  /** @type {Drawn} */
  let drawn;
  const rowsATurn = rows.length > FEW_SUBGROUPS ? SUBGROUPS_A_TURN : rows.length;
  const drawRows = inTurns(rows, rowsATurn, (row) => row.draw(drawn));
  const scale = scaleRow(PERCENT_TICKS);
  const labels = [...scale.querySelectorAll(".ticks > *")];
  return {
    element: h("div", { class: "dots" }, ...rows.map((row) => row.element), scale),
    show(metric, figuresOf) {
      const whole = store.now(metric.whole);
      const { along, label } = scaleAround(
        [...rows.flatMap(({ i }) => figuresOf(i)), whole],
        metric,
      );
      for (const [i, element] of labels.entries()) setText(element, label(2 * i));
      drawn = { metric, figuresOf, along };
      drawRows(store.isPassing);
    },
  };
}

/**
 * Return the figures of every period as text, which is folded on a screen and open on paper.
 * @param {Data.BreakdownColumn} column
 * @param {Store} store
 */
function periodList({ names, sizes, n_periods: n }, store) {
  const lines = names.slice(0, n).map((name, i) => {
    const figure = h("span");
    const size = h("span", { class: "quiet" }, sizes[i]);
    return { i, figure, element: h("li", {}, h("span", {}, name), " ", figure, " ", size) };
  });
  /** @type {string[]} */
  let texts = [];
  const writeLines = inTurns(lines, SUBGROUPS_A_TURN, ({ i, figure }) => setText(figure, texts[i]));
  const list = h("ul", {}, ...lines.map(({ element }) => element));
  list.style.setProperty(
    "--longest-name",
    `${Math.max(...names.slice(0, n).map((name) => name.length))}ch`,
  );
  return {
    element: h("details", {}, h("summary", {}, `List the ${counted(n, "period")}`), list),
    /** @param {string[]} newTexts */
    show(newTexts) {
      texts = newTexts;
      writeLines(store.isPassing);
    },
  };
}

/** @param {Data.BreakdownColumn} column @param {string} key @param {Store} store @returns {Part} */
function line(column, key, store) {
  const { title, names, sizes, selections, n_periods: n } = column;
  const xs = names.slice(0, n).map((_, i) => (i + 0.5) / n);
  const every = Math.ceil(n / MOST_TICKS);
  /** @type {import("../parts/plot.js").Ticks} */
  const ticks = xs.flatMap((x, i) => (i % every ? [] : [[x, names[i].replace("week of ", "")]]));
  const chart = plot("", "", ticks);
  chart.figure.classList.add("periods");
  // The points can be clicked and focused, which the parts of an image cannot.
  chart.element.role = "group";
  chart.element.ariaLabel = title;
  const [band, whole, path] = ["spread", "reference", "main"].map((kind) => chart.line(kind));
  const gridLabels = [...chart.element.querySelectorAll(".gridline span")];
  const points = xs.map((x, i) => {
    const point = chart.point("", x);
    const target = rowsLink(store, selections[i]);
    target.className = "period";
    target.dataset.test = `${key}-${i}`;
    if (!target.matches("button")) target.role = "img";
    target.addEventListener("focus", () => pick(i));
    place(chart.element.appendChild(target), i / n, (i + 1) / n);
    return { point, target };
  });

  const [list, pickedName, pickedFigure] = [periodList(column, store), h("span"), h("span")];
  const readout = h("p", { class: "readout" }, pickedName, pickedFigure);
  let [picked, texts] = [-1, /** @type {string[]} */ ([])];
  const writeReadout = () => setText(pickedFigure, `, ${sizes[picked]}: ${texts[picked]}`);
  /** @param {number} period The one whose figures are to stand above the chart. */
  function pick(period) {
    if (period === picked) return;
    picked = period;
    for (const [i, { target }] of points.entries()) target.classList.toggle("picked", i === period);
    pickedName.replaceChildren(rowsLink(store, selections[period], names[period]));
    writeReadout();
  }
  /** @param {PointerEvent} event */
  function pickUnderPointer({ clientX }) {
    const { left, width } = chart.element.getBoundingClientRect();
    const period = Math.floor((n * (clientX - left)) / width);
    if (!store.isHeld) pick(Math.min(Math.max(period, 0), n - 1));
  }
  chart.element.addEventListener("pointerdown", pickUnderPointer);
  chart.element.addEventListener("pointermove", pickUnderPointer);
  // A tap would also open the period's rows, and scroll away. The readout has a link to them.
  chart.element.addEventListener("touchend", (event) => event.cancelable && event.preventDefault());
  pick(n - 1);

  return {
    element: h("div", { class: "timeline" }, readout, chart.figure, list.element),
    show(metric, figuresOf) {
      const figures = xs.map((_, i) => figuresOf(i));
      const { along: up, label } = scaleAround(
        [...figures.flat(), store.now(metric.whole)],
        metric,
      );
      const [values, lows, highs] = [0, 1, 2].map((j) => figures.map((figure) => up(figure[j])));
      for (const [i, element] of gridLabels.entries()) setText(element, label(i));
      const known = [...xs.keys()].filter((i) => !Number.isNaN(lows[i]));
      const around = [...known, ...known.toReversed()];
      const edge = around.map((i, j) => (j < known.length ? lows : highs)[i]);
      const edgeXs = around.map((i) => xs[i]);
      band.setAttribute("d", pathThrough(edgeXs, edge));
      path.setAttribute("d", pathThrough(xs, values));
      whole.setAttribute("d", pathThrough([0, 1], Array(2).fill(up(store.now(metric.whole)))));
      texts = figures.map((figure) => {
        const [text, ends] = inWords(metric, figure);
        return `${text}${ends && ` (${ends})`}`;
      });
      writeReadout();
      list.show(texts);
      for (const [i, { point, target }] of points.entries()) {
        point.moveTo(xs[i], values[i]);
        target.dataset.value = String(figures[i][0]);
        target.ariaLabel = `${names[i]}, ${sizes[i]}: ${texts[i]}`;
      }
    },
  };
}

/**
 * @param {Data.Breakdown} block
 * @param {Data.Section} section
 * @param {Store} store
 * @returns {View}
 */
export function breakdown({ metrics, opens_on: opensOn, columns }, section, store) {
  let chosen = opensOn;
  const { kept = {} } = store.host;
  const chips = metrics.map((metric) =>
    button(
      "chip",
      () => {
        kept.metric = metric.key;
        store.redraw();
      },
      metric.title,
    ),
  );
  const views = columns.map((column, position) => {
    const kinds = [column.n_periods > 0 && line, column.n_periods < column.names.length && dots];
    const parts = kinds.flatMap((kind) =>
      kind ? kind(column, `subgroup-${position}`, store) : [],
    );
    const heading = h("h4");
    return {
      column,
      parts,
      heading,
      element: h("div", {}, heading, ...parts.map((p) => p.element)),
    };
  });
  const body = h("div", {}, ...views.map((view) => view.element));
  return {
    elements: [titled(section, h("div", { class: "choices" }, ...chips), body)],
    update() {
      const wanted = kept.metric ?? subgroupWarnings(store)[0]?.metric;
      if (wanted) chosen = metrics.findIndex(({ key }) => key === wanted);
      const metric = metrics[chosen];
      for (const [i, chip] of chips.entries())
        setAttribute(chip, "aria-pressed", String(i === chosen));
      body.className = `breakdown ${tone(metric.tone)}`;
      for (const { column, parts, heading } of views) {
        setText(heading, `${metric.title}, by ${column.title}`);
        /** @type {Figures} */
        const figuresOf = (i) => column.figures[chosen].map((series) => store.now(series, i));
        for (const part of parts) part.show(metric, figuresOf);
      }
    },
  };
}
