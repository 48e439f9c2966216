// The metric that a goal is about, for its headline figure and its line on the chart.

import { flaggedShare, totalsOf } from "../typed.js";

/** @import {Reader, Store} from "../store.js" */
/**
 * @typedef {object} OwnMetric
 * @property {string} key Its name in Python.
 * @property {string} title
 * @property {Data.Interval["style"]} style
 * @property {(read: Reader) => number} value
 * @property {(Data.Ref<number> | undefined)[]} ends Of its interval, which typed goals may lack.
 * @property {string} caption
 */

/** @param {Data.SetGoal} goal @param {Data.Costs} costs @param {Store} store @returns {OwnMetric} */
function saving(goal, costs, store) {
  const { money } = goal;
  const flagging = money?.flagging ?? totalsOf(goal, costs, store.now).flagging;
  return {
    key: "saving",
    title: "Saving",
    style: "money",
    value: (read) => (money ? read(money.saving) : totalsOf(goal, costs, read).saving),
    ends: [money?.low, money?.high],
    caption: `against flagging ${flagging}`,
  };
}

/** @param {Data.Workload} workload @param {Data.Costs} costs @returns {OwnMetric} */
function flagRate({ flagged, ends, limit }, costs) {
  return {
    key: "flag_rate",
    title: "Flag rate",
    style: "percent",
    value: (read) => (flagged ? read(flagged) : flaggedShare(costs, read)),
    ends: ends ?? [],
    caption: `the limit is ${limit}`,
  };
}

/**
 * Return the metric that the goal limits or maximises, or the saving; or nothing with no goal.
 * @param {Store} store
 * @returns {OwnMetric | undefined}
 */
export function ownMetric(store) {
  const [goal, choices] = [store.goal, store.content.goals];
  if (!goal || !choices) return;
  const costs = /** @type {Data.Costs} */ (choices.costs);
  if (goal.arguments.cost) return saving(goal, costs, store);
  if (goal.workload) return flagRate(goal.workload, costs);
  const minimum = Object.keys(goal.arguments).find((name) => name.startsWith("min_"));
  const key = goal.arguments.maximize ?? String(minimum).slice("min_".length);
  const { title, value, low, high, is_decimal } = goal.maximized ?? choices.metrics[key];
  return {
    key,
    title: title[0].toUpperCase() + title.slice(1),
    style: is_decimal ? "decimal" : "percent",
    value: (read) => read(value),
    ends: [low, high],
    caption: "the goal’s own metric",
  };
}
