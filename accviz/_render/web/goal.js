// The verdict on a goal. findings/goal.py takes the same steps, and supplies the words.

import {
  amount,
  decimal,
  percent,
  placesApart,
  portion,
  sentences,
  significant,
} from "./format.js";

/** @import {Reader, Store} from "./store.js" */
/** @import {Remark} from "./series.js" */
/** @typedef {{goal: Data.SetGoal, choices: Data.GoalChoices, here: Reader, best: Reader, threshold: number}} Case */

const TOLERANCE = 1e-12;

/** @param {string} phrase @param {Record<string, string>} words */
const fill = (phrase, words) => phrase.replace(/\{(\w+)\}/g, (_, name) => words[name]);

/** @param {number} share */
export const asTyped = (share) => `${Number((100 * share).toFixed(9))}%`;

/** @param {number} value @param {number} minimum */
export const meets = (value, minimum) => value >= minimum - TOLERANCE;

/** The offered minimum that a goal sets, and its level. @param {Data.GoalArguments} given @param {Data.GoalChoices} choices */
export function minimumOf(given, choices) {
  const levels = /** @type {Record<string, number | undefined>} */ (given);
  const [found] = choices.minimums.flatMap((minimum) => {
    const level = levels[`min_${minimum.metric}`];
    return level === undefined ? [] : { ...minimum, level };
  });
  return /** @type {typeof found | undefined} */ (found);
}

/** @param {Data.GoalMetric} metric @param {Reader} read @param {number} places */
function wordsOf(metric, read, places) {
  const [value, low, high] = [metric.value, metric.low, metric.high].map((series) =>
    metric.is_correlation ? decimal(read(series), places + 2) : percent(read(series), places),
  );
  return { metric: metric.title, value, low, high };
}

/** @param {Data.GoalMetric} metric @param {Data.Phrases} phrases @returns {Remark} */
function withNoValue({ title }, phrases) {
  return { severity: "warning", headline: fill(phrases.no_value, { metric: title }), detail: "" };
}

/** @param {Case} _ @param {Data.Minimum & {level: number}} minimum @returns {Remark} */
function ofMinimum({ goal, choices, here, threshold }, { metric, gains, level }) {
  const { phrases, metrics } = choices;
  const [held, gained, places] = [metrics[metric], metrics[gains], here(choices.decimals)];
  const [value, confidence] = [here(held.value), goal.arguments.confidence_level];
  if (Number.isNaN(value)) return withNoValue(held, phrases);
  const isMet = meets(value, level);
  let isSure = isMet ? here(held.low) >= level : here(held.high) < level;
  let sureness = isSure ? phrases.surely_missed : phrases.barely_missed;
  if (isMet) sureness = isSure ? phrases.surely_met : phrases.barely_met;
  const best = goal.threshold ?? Number.NaN;
  const inherits = metric === "recall" ? threshold <= best : threshold === best;
  if (confidence && inherits) [sureness, isSure] = [phrases.promised, true];
  const words = {
    ...wordsOf(held, here, isMet ? places : placesApart(value, level, places)),
    minimum: asTyped(level),
    confidence: asTyped(confidence ?? 0),
  };
  const other = fill(phrases.beside, wordsOf(gained, here, places));
  return {
    severity: isMet ? (isSure ? "good" : "note") : "warning",
    headline: fill(isMet ? phrases.met : phrases.missed, words),
    detail: sentences(fill(sureness, words), !Number.isNaN(here(gained.value)) && other),
  };
}

/** @param {Case} _ @returns {Remark} */
function ofMaximum({ goal, choices, here, best }) {
  const { phrases } = choices;
  const metric = goal.maximized ?? choices.metrics[goal.arguments.maximize ?? ""];
  if (Number.isNaN(here(metric.value))) return withNoValue(metric, phrases);
  const places = here(choices.decimals);
  const words = { ...wordsOf(metric, here, places), best: wordsOf(metric, best, places).value };
  return {
    severity: "note",
    headline: fill(words.best === words.value ? phrases.best : phrases.short_of_best, words),
    detail: fill(phrases.interval, words),
  };
}

/** @param {Case} _ @param {Data.Workload} workload @returns {Remark} */
function ofWorkload({ goal, choices: { phrases }, here, threshold }, { most, limit, flagged }) {
  // The shares are rounded, and no higher threshold flags more than the goal's own.
  const isMet = threshold >= Number(goal.threshold) || meets(most, here(flagged));
  const value = percent(here(flagged), isMet ? 1 : placesApart(here(flagged), most, 1));
  const headline = fill(isMet ? phrases.within_limit : phrases.over_limit, { value, limit });
  return { severity: isMet ? "note" : "warning", headline, detail: "" };
}

/** @param {Data.Costs} costs @param {Data.Prices} prices @param {Reader} read */
export const costOf = (costs, { fn, fp }, read) =>
  fn * read(costs.misses) + fp * read(costs.false_alarms);

/** @param {Case} _ @param {Data.Costs} costs @param {Data.Prices} prices @returns {Remark} */
function ofCost({ choices, here, best }, costs, prices) {
  const { phrases } = choices;
  const [cost, least] = [here, best].map((read) => costOf(costs, prices, read));
  const other = Math.min(prices.fn * costs.positives, prices.fp * costs.negatives);
  const [ofNothing, saves] = [other === prices.fn * costs.positives, cost < other * (1 - 1e-9)];
  const breakEven = prices.fp / (prices.fn + prices.fp);
  const pays = ofNothing
    ? here(choices.metrics.precision.low) > breakEven
    : here(costs.most_missed) < breakEven;
  const isSure = saves && pays && choices.scores_rank;
  /** @param {number} total */
  const shown = (total) => amount(costs.unit ? significant(total * costs.unit) : total);
  const words = {
    positive: choices.positive,
    miss: String(prices.fn),
    alarm: String(prices.fp),
    what: ofNothing ? "nothing" : "everything",
    cost: shown(cost),
    least: shown(least),
    other: shown(other),
    saving: portion(1 - cost / other),
  };
  const isCheapest = cost <= least || words.cost === words.least;
  return {
    severity: isSure && cost <= (1 + costs.slack) * least ? "good" : saves ? "note" : "warning",
    headline: fill(isCheapest ? phrases.cheapest : phrases.costlier, words),
    detail: fill(isSure ? phrases.saves : saves ? phrases.may_save : phrases.saves_nothing, words),
  };
}

/** @param {Case} _ */
function outcome({ choices: { phrases, metrics, positive }, here }) {
  if (!metrics.recall || Number.isNaN(here(metrics.recall.value))) return "";
  const [recall, precision] = [metrics.recall, metrics.precision].map(({ value }) => here(value));
  if (Number.isNaN(precision)) return phrases.flags_nothing;
  return fill(phrases.finds, { recall: portion(recall), precision: portion(precision), positive });
}

/** Judge the goal at a threshold, if one is set. @param {Store} store @param {number} threshold @returns {Remark | undefined} */
export function judgeGoal(store, threshold) {
  const [goal, choices, here] = [store.goal, store.content.goals, store.at(threshold)];
  if (!goal || !choices || !here) return;
  const best = store.at(goal.threshold ?? threshold) ?? here;
  const given = { goal, choices, here, best, threshold };
  const [minimum, prices] = [minimumOf(goal.arguments, choices), goal.arguments.cost];
  let remark = minimum && ofMinimum(given, minimum);
  remark ??= goal.workload && ofWorkload(given, goal.workload);
  remark ??= prices && choices.costs ? ofCost(given, choices.costs, prices) : ofMaximum(given);
  return {
    severity: choices.scores_rank ? remark.severity : "warning",
    headline: remark.headline,
    detail: sentences(remark.detail, !minimum && outcome(given), choices.ranking),
  };
}

/** Whether the threshold on display meets the goal's minimum, or else is the goal's own. @param {Data.SetGoal} goal @param {Data.GoalChoices} choices @param {Store} store */
export function isMetNow(goal, choices, store) {
  const minimum = minimumOf(goal.arguments, choices);
  if (!minimum) return store.threshold === goal.threshold;
  return meets(store.now(choices.metrics[minimum.metric].value), minimum.level);
}

/** The verdict and the other findings, as the page now stands. @param {Store} store */
export function remarksNow(store) {
  const usual = /** @type {Remark} */ (store.now(store.content.verdict));
  const findings = Object.values({ ...store.content.findings, ...store.chosen.findings });
  const all = [usual, ...findings.flatMap((finding) => store.now(finding) ?? [])];
  const judged = judgeGoal(store, store.threshold);
  if (!judged) return all;
  const softened = all.map((remark) => ({
    ...remark,
    severity: remark.underGoal === "yields" ? "note" : remark.severity,
    advice: "",
  }));
  return usual.underGoal === "leads" ? softened : [judged, ...softened];
}
