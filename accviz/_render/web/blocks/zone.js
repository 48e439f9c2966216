// A review zone's tiles, chart, counts and verdict. Each figure is a sum over its two handles.

import { h, holdHeight, titled } from "../dom.js";
import { asTyped, percent, placesApart, roughly, sentences } from "../format.js";
import { chart } from "../parts/chart.js";
import { cellGrid } from "../parts/grid.js";
import { handles } from "../parts/handles.js";
import { keepLine } from "../parts/keep.js";
import { notice } from "../parts/notice.js";
import { tileView } from "../parts/tile.js";
import { meets } from "../typed.js";

/** @import {View} from "../dom.js" */
/** @import {Store} from "../store.js" */
/** @import {Remark} from "../series.js" */

/** @type {import("../parts/grid.js").Cell["kind"][][]} */
const CELL_KINDS = [
  ["right", "aside", "error"],
  ["error", "aside", "right"],
];

/** @param {Store} store */
const sentZone = (store) => /** @type {Data.SentZone} */ (store.chosen.zone);

/** @param {Data.Bounds} bounds @param {Store} store */
const isShown = ({ low, high = Infinity }, store) =>
  store.threshold === low && store.upper === high;

/** @param {Data.ByHandle} number @param {Store} store */
function atHandles({ low, high }, store) {
  const [first, second] = [low ? store.now(low) : 0, high ? store.atUpper(high) : 0];
  // Two rounded terms that cancel leave a trace.
  return Math.abs(first + second) < 1e-12 * Math.abs(first) ? 0 : first + second;
}

/**
 * Return a figure's value and the ends of its interval: Python's own, where it has this zone.
 * @param {Data.ZoneFigure} figure
 * @param {Store} store
 */
function estimateOf({ key, value, ends }, store) {
  const { bounds, estimates } = sentZone(store);
  if (isShown(bounds, store)) return estimates[key].map(store.number);
  return [value, ...(ends ?? [])].map((number) => atHandles(number, store));
}

/**
 * @param {Data.ZoneTiles} block
 * @param {Store} store
 * @returns {View}
 */
export function zoneTiles({ figures, decimals, recorded_title: otherTitle }, store) {
  const views = figures.map(() => tileView());
  const element = h("div", { class: "tiles" }, ...views.map((view) => view.element));
  element.style.setProperty("--tiles", String(views.length));
  return {
    elements: [element],
    update() {
      holdHeight(element, store.isHeld);
      figures.forEach((figure, i) => {
        const [value, low, high] = estimateOf(figure, store);
        views[i].show({
          ...figure,
          value,
          low,
          high,
          decimals,
          other: figure.recorded,
          otherTitle,
        });
      });
    },
  };
}

/**
 * @param {Data.ThresholdChart} block
 * @param {Data.Section} section
 * @param {Store} store
 * @returns {View}
 */
export function zoneChart(block, section, store) {
  const curve = chart(block, "Threshold", store);
  const ends = handles(store, block.unit, curve.axis);
  const [sentence, keep] = [notice(store, "sentence"), store.hasPython && keepLine(store)];
  const element = titled(
    section,
    curve.keys,
    h("div", { class: "chart zone" }, ...curve.elements, ends.track),
    ...ends.elements,
    sentence.element,
    ...(keep ? keep.elements : []),
  );
  return {
    elements: [element],
    update() {
      for (const view of [curve, ends, sentence, keep]) if (view) view.update();
    },
  };
}

/**
 * @param {Data.ZoneCounts} block
 * @param {Data.Section} section
 * @param {Store} store
 * @returns {View}
 */
export function zoneCounts({ classes, decisions, counts, captions }, section, store) {
  const grid = cellGrid(classes.length, decisions.length, "captioned", null);
  grid.arrange({
    rowNames: classes.map((name) => `true ${name}`),
    columnNames: decisions,
    cellAt: (row, column) => ({
      ...{ row, column },
      kind: CELL_KINDS[row][column],
      name: `True ${classes[row]}, ${decisions[column]}`,
      caption: captions[row][column],
    }),
  });
  const letters = Math.min(Math.max(...classes.map((name) => name.length)) + 6, 26);
  grid.element.style.setProperty("--longest-name", `${letters}ch`);
  return {
    elements: [titled(section, grid.element)],
    update() {
      counts.forEach((ofClass, y) => {
        const sums = ofClass.map((number) => atHandles(number, store));
        const total = sums.reduce((a, b) => a + Math.max(b, 0), 0);
        grid.shadeRow(y, sums, () => total);
      });
      grid.writeDigits(false);
    },
  };
}

// As in _findings/zone.py.
const MISSED_RECALL = 0.1;
const MOST_REVIEWED = 0.9;

/**
 * Return a verdict on a zone that Python has not judged. It has no intervals, so it is never good.
 * @param {Data.ZoneTiles} tiles
 * @param {Store} store
 * @returns {Remark}
 */
function draftVerdict({ figures, decimals }, store) {
  const { home, is_rule: isRule } = sentZone(store);
  const known = figures
    .map((figure) => ({ ...figure, now: estimateOf(figure, store)[0] }))
    .filter(({ now }) => !Number.isNaN(now));
  const [saving, reviews, recall] = ["saving", "review_rate", "recall"].map((name) =>
    known.find(({ key }) => key === name),
  );
  const missed = known.filter(({ now, minimum }) => minimum && !meets(now, minimum));
  const shortfalls = missed.map(({ now, caption, minimum = 0 }) => {
    const share = percent(now, placesApart(now, minimum, decimals));
    return `${share} ${caption}, and at least ${asTyped(minimum)} is wanted.`;
  });
  const verb = saving && saving.now < 0 ? "loses" : "saves";
  const money =
    saving && `It ${verb} about ${roughly([Math.abs(saving.now)], 2)} ${saving.caption}.`;
  const isOffRule = isRule && home && !isShown(home, store);
  const isBlind = recall !== undefined && recall.now < MISSED_RECALL;
  const blind =
    isBlind && !missed.length && `Only ${percent(recall.now, decimals)} ${recall.caption}.`;
  const hasMinimum = known.some(({ minimum }) => minimum);
  const isPoor = isBlind || (reviews?.now ?? 0) > MOST_REVIEWED || (saving && saving.now <= 0);
  return {
    severity: missed.length || isPoor ? "warning" : "note",
    headline: sentences(
      hasMinimum && `This zone ${missed.length ? "misses" : "meets"} the goal on these rows.`,
      `With ${hasMinimum ? "it" : "this zone"}, ${percent(reviews?.now ?? 0, decimals)} ${reviews?.caption}.`,
    ),
    detail: sentences(isOffRule && "This is not the rule’s zone.", money, blind, ...shortfalls),
  };
}

/**
 * Return the verdict and then the other findings. A warning about the input stays first.
 * @param {Remark[]} remarks Python's verdict on its own zone, and then the findings.
 * @param {Store} store
 * @returns {Remark[]}
 */
export function zoneRemarks(remarks, store) {
  const [tiles] = store.content.sections.flatMap(({ block }) =>
    block?.kind === "ZoneTiles" ? [block] : [],
  );
  if (isShown(sentZone(store).bounds, store) || remarks[0].underGoal === "leads") return remarks;
  return [draftVerdict(tiles, store), ...remarks.slice(1)];
}
