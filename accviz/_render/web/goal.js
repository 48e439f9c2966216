// The verdict on a goal. _findings/goal.py takes the same steps, and Python supplies the phrases.

import {
  asTyped,
  counted,
  decimal,
  percent,
  placesApart,
  portion,
  roughly,
  sentences,
} from "./format.js";
import { flaggedShare, meets, totalsOf } from "./typed.js";

/** @import {Reader, Store} from "./store.js" */
/** @import {Remark} from "./series.js" */
/**
 * @typedef {object} Context A goal, and the threshold at which it is judged.
 * @property {Data.SetGoal} goal
 * @property {Data.GoalChoices} choices
 * @property {number} threshold
 * @property {boolean} drifted Whether the model did worse in some periods.
 * @property {Reader} here Reads a series at that threshold.
 * @property {Reader} best Reads a series at the goal's own threshold.
 */

/** @param {string} phrase @param {Record<string, string>} words */
const fill = (phrase, words) => phrase.replace(/\{(\w+)\}/g, (_, name) => words[name]);

/**
 * Return the offered minimum that a goal sets, with its level, if it sets one.
 * @param {Data.GoalArguments} goalArguments
 * @param {Data.GoalChoices} choices
 */
export function minimumOf(goalArguments, choices) {
  const levels = /** @type {Record<string, number | undefined>} */ (goalArguments);
  const [match] = choices.minimums.flatMap((minimum) => {
    const level = levels[`min_${minimum.metric}`];
    return level === undefined ? [] : { ...minimum, level };
  });
  return /** @type {typeof match | undefined} */ (match);
}

/**
 * Return whether the page warns that the model did worse in some periods, so that no guarantee
 * covers new data. As `has_drifted` in _findings/subgroups.py.
 * @param {Store} store
 */
export function hasDrifted(store) {
  const errorsRose = store.chosen.findings["errors-rose"];
  return Boolean(store.content.goals?.drifts || (errorsRose && store.now(errorsRose)));
}

/** @param {Data.GoalMetric} metric @param {Reader} read @param {number} places */
function wordsOf(metric, read, places) {
  const [value, low, high] = [metric.value, metric.low, metric.high].map((series) =>
    metric.is_decimal ? decimal(read(series), places + 2) : percent(read(series), places),
  );
  return { metric: metric.title, value, low, high };
}

/** @param {Data.GoalMetric} metric @param {Data.Phrases} phrases @returns {Remark} */
function withNoValue({ title }, phrases) {
  return { severity: "warning", headline: fill(phrases.no_value, { metric: title }), detail: "" };
}

/**
 * Return the phrase for a binary model that gives every row the same answer, or else "".
 * @param {Data.GoalChoices} choices
 * @param {Reader} read
 */
function constantAnswer({ metrics: { recall, specificity }, phrases }, read) {
  if (!specificity) return "";
  const [tpr, tnr] = [read(recall.value), read(specificity.value)];
  if (tpr === 1 && tnr === 0) return phrases.only_by_flagging_all;
  return tpr === 0 && tnr === 1 ? phrases.only_by_flagging_none : "";
}

/** @param {Context} _ @param {Data.Minimum & {level: number}} minimum @returns {Remark} */
function judgeMinimum({ goal, choices, here, threshold, drifted }, { metric, gains, level }) {
  const { phrases, metrics } = choices;
  const [held, gained, places] = [metrics[metric], metrics[gains], here(choices.decimals)];
  const [value, confidence] = [here(held.value), goal.arguments.confidence_level];
  if (Number.isNaN(value)) return withNoValue(held, phrases);
  const isMet = meets(value, level);
  let isSure = isMet ? here(held.low) >= level : here(held.high) < level;
  let sureness = isSure ? phrases.surely_missed : phrases.barely_missed;
  if (isMet) sureness = isSure ? phrases.surely_met : phrases.barely_met;
  const best = goal.threshold ?? Number.NaN;
  const isSafer = { recall: threshold < best, specificity: threshold > best }[metric];
  const inherits = isSafer || threshold === best;
  if (confidence && inherits) {
    isSure = !drifted;
    sureness = isSure ? phrases.guaranteed : phrases.guaranteed_but_drifts;
  }
  const words = {
    ...wordsOf(held, here, isMet ? places : placesApart(value, level, places)),
    minimum: asTyped(level),
    confidence: asTyped(confidence ?? 0),
  };
  const constant = isMet && constantAnswer(choices, here);
  const other = fill(phrases.beside, wordsOf(gained, here, places));
  return {
    severity: isMet && !constant ? (isSure ? "good" : "note") : "warning",
    headline: fill(isMet ? phrases.met : phrases.missed, words),
    detail: sentences(
      constant || fill(sureness, words),
      !Number.isNaN(here(gained.value)) && other,
    ),
  };
}

/** @param {Context} _ @returns {Remark} */
function judgeMaximum({ goal, choices, here, best }) {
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

/**
 * Return the share of rows that is flagged, and whether it is within the limit.
 * @param {Omit<Context, "best" | "drifted">} _
 * @param {Data.Workload} workload
 * @returns {[number, boolean]}
 */
function underLimit({ goal, choices, here, threshold }, { most, flagged }) {
  const share = flagged
    ? here(flagged)
    : flaggedShare(/** @type {Data.Costs} */ (choices.costs), here);
  // The shares are rounded, and no higher threshold flags more than the goal's own.
  return [share, threshold >= Number(goal.threshold) || meets(most, share)];
}

/** @param {Context} context @param {Data.Workload} workload @returns {Remark} */
function judgeWorkload(context, workload) {
  const [[share, isMet], { phrases }] = [underLimit(context, workload), context.choices];
  const value = percent(share, isMet ? 1 : placesApart(share, workload.most, 1));
  const words = { value, limit: workload.limit };
  const headline = fill(isMet ? phrases.within_limit : phrases.over_limit, words);
  return { severity: isMet ? "note" : "warning", headline, detail: "" };
}

/**
 * @param {Data.SetGoal} goal
 * @param {Data.Costs} costs
 * @param {Reader} read
 * @returns {import("./typed.js").Totals}
 */
function totalsAt(goal, costs, read) {
  const { money } = goal;
  if (!money) return totalsOf(goal, costs, read);
  return { ...money, cost: read(money.cost), saving: read(money.saving) };
}

/**
 * Judge a cost goal. Only prices that Python worked out have an interval, so only they can surely
 * save.
 * @param {Context} _
 * @param {Data.Costs} costs
 * @returns {Remark}
 */
function judgeCost({ goal, choices, here, best }, costs) {
  const [{ phrases }, { money }] = [choices, goal];
  const totals = totalsAt(goal, costs, here);
  const [{ baseline }, most] = [totals, totalsAt(goal, costs, best).saving];
  const ends = money ? [here(money.low), here(money.high)] : [];
  const [saving, low, high] = roughly([totals.saving, ...ends], 2);
  const sign = totals.cost < 0 && baseline <= 0 ? -1 : 1;
  const digits = Math.abs(baseline) < 10_000 ? 4 : 3;
  const [cost, other] = roughly([sign * totals.cost, sign * baseline], digits);
  const words = {
    ...{ saving, low, high, cost, other },
    what: totals.flagging,
    prices: totals.prices,
    rows: counted(costs.rows, "row"),
    best: roughly([most, totals.saving], 2)[0],
  };
  const outlook = money ? here(money.outlook) : Number(totals.saving > 0);
  const [saves, isSure] = [outlook > 0, outlook > 1 && choices.scores_rank];
  const isNearBest = most - totals.saving <= costs.slack * Math.abs(baseline - most);
  const [savingPhrase, doubtPhrase] = money
    ? [phrases.saves, phrases.could_be_luck]
    : [phrases.saves_at_typed_prices, phrases.no_interval];
  return {
    severity: isSure && isNearBest ? "good" : saves ? "note" : "warning",
    headline: fill(saves ? savingPhrase : phrases.saves_nothing, words),
    detail: sentences(
      saves && !isSure && doubtPhrase,
      totals.saving < 0 && fill(phrases.loses, { loss: roughly([-totals.saving], 2)[0] }),
      fill(sign > 0 ? phrases.totals : phrases.gains, words),
      most > Math.max(totals.saving, 0) && fill(phrases.saves_more, words),
    ),
  };
}

/**
 * Return the sentence on the recall and precision at the threshold.
 * @param {Context} _
 */
function outcome({ choices: { phrases, metrics, positive }, here }) {
  if (!metrics.recall || Number.isNaN(here(metrics.recall.value))) return "";
  const [recall, precision] = [metrics.recall, metrics.precision].map(({ value }) => here(value));
  if (Number.isNaN(precision)) return phrases.flags_nothing;
  return fill(phrases.finds, { recall: portion(recall), precision: portion(precision), positive });
}

/**
 * Judge the goal at a threshold, if one is set.
 * @param {Store} store
 * @param {number} threshold
 * @returns {Remark | undefined}
 */
export function judgeGoal(store, threshold) {
  const [goal, choices, here] = [store.goal, store.content.goals, store.at(threshold)];
  if (!goal || !choices || choices.is_rule || !here) return;
  const best = store.at(goal.threshold ?? threshold) ?? here;
  const context = { goal, choices, here, best, threshold, drifted: hasDrifted(store) };
  const [minimum, prices] = [minimumOf(goal.arguments, choices), goal.arguments.cost];
  let remark = minimum && judgeMinimum(context, minimum);
  remark ??= goal.workload && judgeWorkload(context, goal.workload);
  remark ??= prices && choices.costs ? judgeCost(context, choices.costs) : judgeMaximum(context);
  return {
    severity: choices.scores_rank ? remark.severity : "warning",
    headline: remark.headline,
    detail: sentences(remark.detail, !minimum && outcome(context), choices.ranking),
  };
}

/**
 * Return whether the threshold on display keeps the goal's limit, or else is the goal's own.
 * @param {Data.SetGoal} goal
 * @param {Data.GoalChoices} choices
 * @param {Store} store
 */
export function isMetNow(goal, choices, store) {
  const minimum = minimumOf(goal.arguments, choices);
  const { threshold, now: here } = store;
  if (goal.workload) return underLimit({ goal, choices, here, threshold }, goal.workload)[1];
  if (!minimum) return threshold === goal.threshold;
  return meets(store.now(choices.metrics[minimum.metric].value), minimum.level);
}
