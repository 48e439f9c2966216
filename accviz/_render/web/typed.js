// The best stop for a typed goal, and what typed prices come to, where no kernel has worked it out.

import { asTyped, counted, percent } from "./format.js";

/** @import {Reader, Store} from "./store.js" */
/** @typedef {{fn: number, fp: number}} Prices */
/** @typedef {Record<"baseline" | "cost" | "saving" | "low" | "high" | "outlook", number> & {flagging: string}} Totals */

const TOLERANCE = 1e-12;

/** @param {number} value @param {number} minimum */
export const meets = (value, minimum) => value >= minimum - TOLERANCE;

/** @param {number} typed A percentage. */
const asShare = (typed) => Number((typed / 100).toPrecision(12));

/** @param {Store} store */
const readers = (store) => store.thresholds.map((each) => /** @type {Reader} */ (store.at(each)));

/** The stop that gains most, of those that meet a minimum. @param {Data.Minimum} minimum @param {number} typed @param {Data.GoalChoices} choices @param {Store} store */
export function forMinimum({ metric, gains }, typed, choices, store) {
  if (!(typed >= 1 && typed <= 100)) return "Type a percentage from 1 to 100: 80 for 80%.";
  const [held, gained] = [metric, gains].map((name) => store.all(choices.metrics[name].value));
  const [best] = [...held.keys()]
    .filter((stop) => meets(held[stop], asShare(typed)))
    .sort((a, b) => gained[b] - gained[a] || held[b] - held[a]);
  return { arguments: { [`min_${metric}`]: asShare(typed) }, threshold: store.thresholds[best] };
}

/** The highest of the stops that miss the fewest, within a limit. @param {number} typed @param {boolean} isPercent @param {Data.Costs} costs @param {Store} store */
export function forWorkload(typed, isPercent, costs, store) {
  if (!(typed > 0 && (isPercent ? typed < 100 : Number.isInteger(typed))))
    return "Type a number of rows, such as 200, or a percentage under 100, such as 5%.";
  const most = isPercent ? asShare(typed) : Math.min(typed / costs.rows, 1);
  const misses = readers(store).map((read) =>
    meets(most, flaggedShare(costs, read)) ? read(costs.misses) : Number.POSITIVE_INFINITY,
  );
  const inRows = `${counted(typed, "row")}${costs.unit ? " by weight" : ""}, or ${percent(most, 1)}`;
  return {
    arguments: { max_flagged: isPercent ? most : typed },
    threshold: store.thresholds[misses.lastIndexOf(Math.min(...misses))],
    workload: { most, limit: isPercent ? asTyped(most) : inRows },
  };
}

/** The cheapest stop. @param {Prices} cost @param {Data.Costs} costs @param {Store} store */
export function forPrices(cost, costs, store) {
  if (![cost.fn, cost.fp].every((price) => price > 0 && price < 1e15))
    return "Type a cost above 0, of up to 15 digits.";
  const totals = costsByStop(costs, cost, store);
  return { arguments: { cost }, threshold: store.thresholds[totals.indexOf(Math.min(...totals))] };
}

/** @param {Data.Costs} costs @param {Prices} prices @param {Store} store */
export const costsByStop = (costs, prices, store) =>
  readers(store).map((read) => costOf(costs, prices, read));

/** @param {Data.Costs} costs @param {Prices} prices @param {Reader} read */
const costOf = (costs, { fn, fp }, read) => fn * read(costs.misses) + fp * read(costs.false_alarms);

/** @param {Data.Costs} costs @param {Reader} read */
export const flaggedShare = ({ positives, negatives, misses, false_alarms }, read) =>
  (positives - read(misses) + read(false_alarms)) / (positives + negatives);

/** The saving. Its interval adds in squares how far recall, specificity and prevalence can move it. @param {Data.GoalChoices} choices @param {Prices} prices @param {Reader} read @returns {Totals} */
export function totalsOf(choices, prices, read) {
  const costs = /** @type {Data.Costs} */ (choices.costs);
  const { recall, specificity } = choices.metrics;
  const unit = costs.unit ?? 1;
  const stakes = [prices.fn * costs.positives * unit, prices.fp * costs.negatives * unit];
  const cost = costOf(costs, prices, read) * unit;
  const [found, passed] = [recall, specificity].map(({ value }) => read(value) || 0);
  const byPrevalence = [
    prices.fn * found + prices.fp * (1 - passed),
    prices.fn * (1 - found) + prices.fp * passed,
  ].map((slope) => slope * costs.rows * costs.prevalence_reach);
  /** @param {"low" | "high"} side @param {number} sign */
  function end(side, sign) {
    const moves = [recall, specificity].map(
      (rate, i) => stakes[i] * (read(rate[side]) - read(rate.value)) || 0,
    );
    const ends = stakes.map((stake, i) => stake + sign * Math.hypot(...moves, byPrevalence[i]));
    return Math.min(...ends) - cost;
  }
  const [baseline, low] = [Math.min(...stakes), end("low", -1)];
  return {
    baseline,
    flagging: baseline === stakes[0] ? "nothing" : "everything",
    cost,
    saving: baseline - cost,
    low,
    high: end("high", 1),
    outlook: Number(cost < baseline * (1 - 1e-9)) + Number(low > 0),
  };
}
