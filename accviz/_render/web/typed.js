// The best threshold for a typed goal, and what typed prices come to, where no kernel has said.

import { asShare, asTyped, counted, percent } from "./format.js";

/** @import {Reader, Store} from "./store.js" */
/** @typedef {Record<"baseline" | "cost" | "saving", number> & {flagging: string, prices: string}} Totals */
/** @typedef {"flagged" | "passed"} Side Of the threshold. */

const TOLERANCE = 1e-12;
/** In the order in which Python words them. */
export const CELLS = ["fn", "fp", "tp", "tn"];
/** @type {Record<string, Side>} */
const SIDES = { fn: "passed", fp: "flagged", tp: "flagged", tn: "passed" };
// Where rounding could move a saving by more than this share, only the sure part is claimed.
const MOST_ROUNDING = 0.1;
/** What stands for a column of prices, as in Python. */
export const PER_ROW = "per row";

/** @param {number} value @param {number} minimum */
export const meets = (value, minimum) => value >= minimum - TOLERANCE;

/**
 * Return the thresholds that a goal can choose from, the stops and the spare ones, each with a
 * reader.
 * @param {Store} store
 */
export const candidates = (store) =>
  store.knownThresholds.map((threshold) => ({
    threshold,
    read: /** @type {Reader} */ (store.at(threshold)),
  }));

/**
 * Return the goal for a typed minimum, at the threshold that meets it and maximises the other
 * metric; or an error message.
 * @param {Data.Minimum} minimum
 * @param {number} typed
 * @param {Data.GoalChoices} choices
 * @param {Store} store
 */
export function forMinimum({ metric, gains }, typed, choices, store) {
  if (!(typed >= 1 && typed <= 100)) return "Type a percentage from 1 to 100: 80 for 80%.";
  const [held, gained] = [metric, gains].map((name) => choices.metrics[name].value);
  const [best] = candidates(store)
    .filter(({ read }) => meets(read(held), asShare(typed)))
    .sort((a, b) => b.read(gained) - a.read(gained) || b.read(held) - a.read(held));
  return { arguments: { [`min_${metric}`]: asShare(typed) }, threshold: best?.threshold };
}

/**
 * Return the goal for a typed workload, at the highest threshold with the fewest misses within it;
 * or an error message.
 * @param {number} typed
 * @param {boolean} isPercent
 * @param {Data.Costs} costs
 * @param {Store} store
 */
export function forWorkload(typed, isPercent, costs, store) {
  if (!(typed > 0 && (isPercent ? typed < 100 : Number.isInteger(typed))))
    return "Type a number of rows, such as 200, or a percentage under 100, such as 5%.";
  const most = isPercent ? asShare(typed) : Math.min(typed / costs.rows, 1);
  // Sums of weights are rounded, but what kept the sender's limit surely keeps a looser one.
  const sent = store.sent.goal;
  const surelyFits = sent?.workload && most >= sent.workload.most ? sent.threshold : undefined;
  const [best] = candidates(store)
    .filter(
      ({ threshold, read }) => threshold === surelyFits || meets(most, flaggedShare(costs, read)),
    )
    .sort((a, b) => a.read(costs.misses) - b.read(costs.misses) || b.threshold - a.threshold);
  const inRows = `${counted(typed, "row")}${costs.unit ? " by weight" : ""}, or ${percent(most, 1)}`;
  return {
    arguments: { max_flagged: isPercent ? most : typed },
    threshold: best?.threshold,
    workload: { most, limit: isPercent ? asTyped(most) : inRows },
  };
}

/**
 * Return the goal for typed prices, at the cheapest threshold; or an error message.
 * @param {Record<string, number | string>} cost
 * @param {Data.SetGoal["row_prices"]} rowPrices
 * @param {Data.Costs} costs
 * @param {Store} store
 */
export function forPrices(cost, rowPrices, costs, store) {
  if (Object.values(cost).some((price) => Math.abs(Number(price)) >= 1e15))
    return "Type a price of up to 15 digits.";
  const set = store.goal?.arguments.cost;
  for (const [error, right] of [
    ["fn", "tp"],
    ["fp", "tn"],
  ]) {
    const isAsSet = set && [error, right].every((cell) => (cost[cell] ?? 0) === (set[cell] ?? 0));
    if (!isAsSet && Number(cost[error] ?? 0) <= Number(cost[right] ?? 0))
      return cost[right]
        ? `Type a higher cost for ${costs.outcomes[error]} than for ${costs.outcomes[right]}.`
        : "Type a cost above 0.";
  }
  const goal = { arguments: { cost }, row_prices: rowPrices };
  const [best] = candidates(store)
    .map(({ threshold, read }) => ({ threshold, ...savingOf(goal, costs, read) }))
    .sort((a, b) => b.saving - b.rounding - (a.saving - a.rounding));
  return { ...goal, threshold: best.threshold };
}

/**
 * Return the number or weight of the rows in each cell.
 * @param {Data.Costs} costs
 * @param {Reader} read
 * @returns {Record<string, number>}
 */
function cellSizes({ positives, negatives, misses, false_alarms }, read) {
  const [fn, fp] = [read(misses), read(false_alarms)];
  return { fn, fp, tp: positives - fn, tn: negatives - fp };
}

/** @param {Data.Costs} costs @param {Reader} read */
export function flaggedShare(costs, read) {
  const { tp, fp } = cellSizes(costs, read);
  return (tp + fp) / (costs.positives + costs.negatives);
}

/**
 * Apply a cell's price to the rows of its class on one side of the threshold.
 * @param {Data.SetGoal} goal
 * @param {string} cell
 * @param {Side} side
 * @param {Data.Costs} costs
 * @param {Reader} read
 * @returns {[number, number]} The sum, and how far the rounding of prices by row can have moved it.
 */
function pricedSum(
  { arguments: { cost = {} }, row_prices: rowPrices = {} },
  cell,
  side,
  costs,
  read,
) {
  const price = cost[cell] ?? 0;
  if (typeof price === "string") {
    const sum = read(rowPrices[cell][side]);
    const thirdDigit = 10 ** (Math.floor(Math.log10(Math.abs(sum))) - 2);
    return [sum, Math.max(thirdDigit, rowPrices[cell].least_step) / 2];
  }
  const [flagged, passed] = cell === "fn" || cell === "tp" ? ["tp", "fn"] : ["fp", "tn"];
  return [
    price * cellSizes(costs, read)[side === "flagged" ? flagged : passed] * (costs.unit ?? 1),
    0,
  ];
}

/** @param {Data.SetGoal} goal @param {Data.Costs} costs @param {Reader} read */
export const costOf = (goal, costs, read) =>
  CELLS.reduce((total, cell) => total + pricedSum(goal, cell, SIDES[cell], costs, read)[0], 0);

/**
 * Return the saving against the cheaper of flagging nothing and flagging everything, and a bound on
 * its rounding error.
 * @param {Data.SetGoal} goal
 * @param {Data.Costs} costs
 * @param {Reader} read
 */
function savingOf(goal, costs, read) {
  /** @param {Side} side @param {string} flagging The constant answer that differs on that side. */
  function against(side, flagging) {
    let [saving, rounding] = [0, 0];
    for (const cell of CELLS) {
      const [sum, error] = pricedSum(goal, cell, side, costs, read);
      saving += SIDES[cell] === side ? -sum : sum;
      rounding += error + TOLERANCE * Math.abs(sum);
    }
    return { saving, rounding, flagging };
  }
  const [nothing, everything] = [against("flagged", "nothing"), against("passed", "everything")];
  return everything.saving < nothing.saving ? everything : nothing;
}

/**
 * Return the prices as a clause, worded as Python words them.
 * @param {Data.SetGoal} goal
 * @param {Data.Costs} costs
 */
function pricesInWords({ arguments: { cost = {} }, row_prices: rowPrices = {} }, { outcomes }) {
  const clauses = CELLS.filter((cell) => cell in cost).map((cell) => {
    const price = cost[cell];
    if (typeof price === "string") return rowPrices[cell].clause;
    const amount = Math.abs(price).toLocaleString("en-US", { maximumSignificantDigits: 15 });
    return `${outcomes[cell]} ${price < 0 ? "gains" : "costs"} ${amount}`;
  });
  return `${clauses.slice(0, -1).join(", ")} and ${clauses.at(-1)}`;
}

/** @param {Data.SetGoal} goal @param {Data.Costs} costs @param {Reader} read @returns {Totals} */
export function totalsOf(goal, costs, read) {
  const { saving: added, rounding, flagging } = savingOf(goal, costs, read);
  const isRough = rounding > MOST_ROUNDING * Math.abs(added);
  const saving = isRough ? Math.sign(added) * Math.max(Math.abs(added) - rounding, 0) : added;
  /** @param {string} cell @param {number} size Of its class. */
  function classCost(cell, size) {
    const price = goal.arguments.cost?.[cell] ?? 0;
    return typeof price === "string"
      ? Number(goal.row_prices?.[cell].whole)
      : price * size * (costs.unit ?? 1);
  }
  const [positive, negative] = flagging === "nothing" ? ["fn", "tn"] : ["tp", "fp"];
  const baseline = classCost(positive, costs.positives) + classCost(negative, costs.negatives);
  const cost = costOf(goal, costs, read);
  return { baseline, cost, saving, flagging, prices: pricesInWords(goal, costs) };
}
