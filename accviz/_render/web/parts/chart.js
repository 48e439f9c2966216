// The metrics over thresholds, and under them the histograms of scores, on the slider's axis.

import { along, button, h, place, setText, svg } from "../dom.js";
import { roughly } from "../format.js";
import { ownMetric } from "./goal_metric.js";
import { canvas, mark, pathThrough, plotArea, tickLabels, tone } from "./plot.js";
import { shareAlong } from "./slider.js";

/** @import {Reader, Store} from "../store.js" */
/** @import {Plateau} from "./goals.js" */
/** @typedef {Data.SliderAxis} Axis */
/**
 * @typedef {object} Line
 * @property {SVGElement} path
 * @property {{moveTo: (across: number, up: number) => void}} point
 * @property {HTMLElement} label
 * @property {(isOn: boolean) => void} turn
 * @property {number[]} heights At each stop.
 * @property {() => number} now
 * @property {boolean} [isHigh] Whether its point is at a zone's high threshold.
 */

// The height of a line's label, as a share of the plot's.
const LABEL_HEIGHT = 0.125;

/**
 * Move labels apart, each staying near the height that it asks for.
 * @param {number[]} wanted
 */
function spreadOut(wanted) {
  const order = wanted.map((_, i) => i).sort((a, b) => wanted[b] - wanted[a]);
  const heights = [...wanted];
  let ceiling = 1;
  order.forEach((i, rank) => {
    const floor = (order.length - 1 - rank) * LABEL_HEIGHT;
    heights[i] = Math.min(Math.max(wanted[i], floor), ceiling);
    ceiling = heights[i] - LABEL_HEIGHT;
  });
  return heights;
}

/**
 * Return SVG path data for bars, scaled by square root so that thin tails stay visible.
 * @param {number[]} shares
 */
function bars(shares) {
  const width = 1000 / shares.length;
  const bar = (/** @type {number} */ share, /** @type {number} */ i) =>
    `M${(i + 0.06) * width} 1000v${-Math.max(1000 * Math.sqrt(share), 50)}h${0.88 * width}V1000z`;
  return shares.map((share, i) => (share ? bar(share, i) : "")).join("");
}

/**
 * Return a histogram, in full colour on the side of the threshold where its rows belong.
 * @param {Data.Histogram} data
 */
function histogram({ name, tone: barTone, belongs_above: belongsAbove }) {
  const kind = barTone === undefined ? "plain" : tone(barTone);
  const paths = [svg("path", { class: "faint" }), svg("path")];
  const [faint, full] = paths.map((path) => canvas(path));
  return {
    elements: [
      h("div", { class: `histogram ${kind}` }, faint, full),
      h("div", { class: "group" }, name),
    ],
    /** @param {number[]} shares */
    draw(shares) {
      for (const path of paths) path.setAttribute("d", bars(shares));
    },
    /** @param {number} low @param {number} high The same, except in a review zone. */
    cutAt(low, high) {
      full.style.clipPath = belongsAbove
        ? `inset(0 0 0 ${along(low)})`
        : `inset(0 ${along(1 - high)} 0 0)`;
    },
  };
}

/** @param {Axis} axis @param {number} tick */
function tickText(axis, tick) {
  const gap = Math.min(tick, 1 - tick);
  if (!axis.is_log_odds || gap > 5e-5) return String(tick);
  return `${tick > 0.5 ? "1−" : ""}1e${Math.round(Math.log10(gap))}`;
}

/**
 * Return the ticks to label: all, or every other one if they are many. Log-odds keep 0.5.
 * @param {Axis} axis
 */
function labelledTicks({ ticks, is_log_odds: isLogOdds }) {
  if (ticks.length <= (isLogOdds ? 11 : 13)) return ticks;
  const anchor = isLogOdds ? Math.max(ticks.indexOf(0.5), 0) : 0;
  return ticks.filter((_, i) => i % 2 === anchor % 2);
}

/**
 * Return how far up the chart a share lies, or NaN if it is off its scale.
 * @param {Data.Scale} scale
 * @param {number} share
 */
const heightOf = ({ least, bottom, top }, share) =>
  share >= least ? bottom + ((top - bottom) * (share - least)) / (1 - least) : Number.NaN;

/** @param {Data.Scale} scale @returns {import("./plot.js").Ticks} */
const gridlines = (scale) => scale.ticks.map(([tick, label]) => [heightOf(scale, tick), label]);

/**
 * Return the heights of a goal's own metric. For money, the chart's 100% stands for a round amount.
 * @param {import("./goal_metric.js").OwnMetric} metric
 * @param {Data.Scale} scale
 * @param {Store} store
 */
function scaledLine({ title, style, value }, scale, store) {
  const values = store.thresholds.map((stop) => value(/** @type {Reader} */ (store.at(stop))));
  const known = values.filter(Number.isFinite);
  const highest = Math.max(0, ...known) || -Math.min(0, ...known) || 1;
  const [step, isShare] = [
    10 ** Math.floor(Math.log10(highest)),
    style !== "money" && highest <= 1,
  ];
  const top = isShare ? 1 : Math.ceil(highest / step) * step;
  return {
    name: isShare ? title : `${title}, 0 to ${roughly([top], 1)}`,
    heights: values.map((amount) => heightOf(scale, amount / top)),
    now: () => heightOf(scale, value(store.now) / top),
  };
}

/**
 * @param {Data.ThresholdChart} block
 * @param {string} name Of what the slider sets.
 * @param {Store} store
 */
export function chart(block, name, store) {
  const area = plotArea(
    block.scales.flatMap(gridlines),
    `Metrics against the ${name.toLowerCase()}`,
  );
  for (const { title, top } of block.scales)
    if (title) area.element.append(h("h4", { style: `bottom:${along(top)}` }, title));
  const [baselineName, baseline] = block.baseline ?? ["", Number.NaN];
  area.line("reference", [0, 1], [baseline, baseline]);

  /** @param {string} kind @param {string} stroke */
  function lineView(kind, stroke) {
    const [path, point, title] = [area.line(`${kind} ${stroke}`), area.point(kind), h("span")];
    const label = button(kind, () => turn(label.ariaPressed !== "true"), mark(""), title);
    /** @param {boolean} isOn */
    function turn(isOn) {
      label.ariaPressed = String(isOn);
      for (const drawn of [path, point.element]) drawn.classList.toggle("off", !isOn);
    }
    return { path, point, label, title, turn };
  }
  /** @type {Line[]} */
  const usualLines = block.lines.map((line) => {
    const view = lineView(tone(line.tone), line.stroke);
    setText(view.title, line.title);
    view.turn(!line.is_optional);
    /** @param {number} share */
    const height = (share) => heightOf(block.scales[line.scale], share);
    const now = () => height((line.is_at_high ? store.atUpper : store.now)(line.value));
    return { ...view, now, heights: store.all(line.curve).map(height), isHigh: line.is_at_high };
  });
  const ofGoal = lineView("of-goal", "main");
  let [[axis], lines] = [block.axes, usualLines];

  /** Give the goal's own metric a line, or turn on the one that it has. */
  function followGoal() {
    const metric = ownMetric(store);
    const usual = usualLines[block.lines.findIndex(({ key }) => key === metric?.key)];
    usual?.turn(true);
    const own = metric && !usual ? scaledLine(metric, block.scales[0], store) : undefined;
    ofGoal.turn(Boolean(own));
    ofGoal.label.hidden = !own;
    setText(ofGoal.title, own?.name ?? "");
    lines = own ? [...usualLines, { ...ofGoal, ...own }] : usualLines;
    const ends = lines.map(({ heights }) => heights.findLast((up) => !Number.isNaN(up)) ?? 0);
    for (const [i, up] of spreadOut(ends).entries()) lines[i].label.style.bottom = along(up);
    draw();
  }

  const histograms = block.histograms?.map(histogram) ?? [];
  const band = h("div", { class: "band" });
  const plateau = h("div", { class: "plateau" });
  const [cursor, highCursor] = [h("div", { class: "cursor" }), h("div", { class: "cursor" })];
  const ticks = h("div", { class: "ticks", "aria-hidden": "true" });
  /** @param {string} kind @param {string | HTMLElement} text */
  const key = (kind, text) => h("span", {}, h("i", { class: `swatch ${kind}` }), text);
  const [plateauCaption, bandCaption] = [h("span"), h("span", {}, "reviewed")];
  const plateauKey = key("plateau", plateauCaption);

  function draw() {
    axisSwitch.ariaPressed = String(axis.is_log_odds);
    const xs = store.thresholds.map((threshold) => shareAlong(axis, threshold));
    for (const { path, heights } of lines) path.setAttribute("d", pathThrough(xs, heights));
    for (const [i, bars] of (axis.bars ?? []).entries()) histograms[i].draw(store.all(bars));
    const kept = labelledTicks(axis);
    ticks.replaceChildren(
      ...tickLabels(kept.map((tick) => [shareAlong(axis, tick), tickText(axis, tick)])),
    );
    ticks.classList.toggle(
      "long",
      kept.length > 9 && kept.some((tick) => tickText(axis, tick).length > 4),
    );
  }
  function switchAxis() {
    axis = block.axes.find((other) => other !== axis) ?? axis;
    draw();
    store.redraw();
  }
  const axisSwitch = button("chip small", switchAxis, "Log-odds axis");
  axisSwitch.hidden = block.axes.length < 2;
  store.on("goal", followGoal);
  followGoal();

  return {
    axis: () => axis,
    keys: h(
      "div",
      { class: "keys" },
      baselineName && key("reference", baselineName),
      (store.slice || block.has_zone) && key("band", bandCaption),
      plateauKey,
      axisSwitch,
    ),
    elements: [
      h("div", { class: "behind" }, band),
      area.element,
      h("div", { class: "legend" }, ...[...usualLines, ofGoal].map(({ label }) => label)),
      ...histograms.toReversed().flatMap((view) => view.elements),
      h("div", { class: "before" }, plateau, cursor, block.has_zone && highCursor),
      ticks,
    ],

    /** @param {Plateau} [best] */
    update(best) {
      const at = shareAlong(axis, store.threshold);
      const atHigh = block.has_zone ? shareAlong(axis, store.upper) : at;
      place(cursor, at);
      place(highCursor, atHigh);
      const { slice } = store;
      const [from, to] = slice?.bands[block.axes.indexOf(axis)] ?? [];
      if (block.has_zone) place(band, at < atHigh ? at : null, atHigh);
      else place(band, store.number(from), store.number(to));
      if (slice) setText(bandCaption, `least confident ${store.now(slice.size)}`);
      const [first, last] =
        best?.stops.map((stop) => shareAlong(axis, store.thresholds[stop])) ?? [];
      place(plateau, first, last);
      plateauKey.hidden = !best;
      setText(plateauCaption, best?.caption ?? "");
      for (const view of histograms) view.cutAt(at, atHigh);
      for (const { now, point, isHigh } of lines) point.moveTo(isHigh ? atHigh : at, now());
    },
  };
}
