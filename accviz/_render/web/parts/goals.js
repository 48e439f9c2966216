// "Go to": the start, the optima, and the goals that take a typed value.

import { button, h, setText } from "../dom.js";
import { amount, percent } from "../format.js";

/** @import {Store} from "../store.js" */
/** @typedef {{stops: [number, number], caption: string}} Plateau The stops that are about as good as the best. */

/**
 * @typedef {object} Aim
 * @property {number} [threshold] The best stop, if any meets the goal.
 * @property {Data.MoveRequest["goal"]} [goal] The arguments of best_threshold, for a kernel to be exact.
 * @property {Plateau} [plateau]
 * @property {() => string} status
 */

const OFFERED_COST = 10;
// A cost within this much of the least is about as good.
const COST_SLACK = 0.05;

/** @param {Data.Optimum} optimum @param {Store} store @returns {Aim} */
function aimAtOptimum({ title, threshold, plateau }, store) {
  const [low, high] = plateau.map((stop) => store.thresholds[stop]);
  // The ends are rough, so they get only the digits that tell them apart.
  const places = Math.min(Math.max(Math.ceil(0.5 - Math.log10(high - low)), 0), 20);
  const [from, to] = [low, high].map((end) => Number(end.toFixed(places)));
  const range = from < to ? ` Anything from ${from} to ${to} is about as good.` : "";
  return {
    threshold,
    plateau: { stops: plateau, caption: `about as good as the best ${title}` },
    status: () => `The best ${title} on these rows is at ${threshold}.${range}`,
  };
}

/** @param {Data.Minimum} minimum @param {number} typed A percentage. @param {number} confidence @param {Store} store @returns {Aim} */
function aimAtMinimum(minimum, typed, confidence, store) {
  const { metric, gains, safe } = minimum;
  if (!(typed >= 1 && typed <= 100))
    return { status: () => "Type a percentage from 1 to 100: 80 for 80%." };
  const [held, gained] = [store.all(minimum.held), store.all(minimum.gained)];
  const meets = (/** @type {number} */ value) => value >= typed / 100 - 1e-12;
  const [best] = [...held.keys()]
    .filter((stop) => meets(held[stop]))
    .sort((a, b) => gained[b] - gained[a] || held[b] - held[a]);

  const [level, holding] = safe.find(([each]) => each >= typed) ?? [typed, null];
  const surely = `${percent(confidence)} confidence`;
  const promise =
    holding === null
      ? `These rows cannot promise ${level}% on new data with ${surely}.`
      : `To hold ${level}% on new data, with ${surely}, use ${holding}.`;
  const most = percent(Math.max(0, ...held.filter(Number.isFinite)), 1);
  return {
    threshold: store.thresholds[best],
    goal: { [`min_${metric}`]: typed / 100 },
    status() {
      const [now, other] = [minimum.held, minimum.gained].map((each) =>
        percent(store.now(each), 1),
      );
      if (meets(store.now(minimum.held)))
        return `Met on these rows: ${metric} is ${now}, and ${gains} ${other}. ${promise}`;
      return best === undefined ? `No stop reaches ${typed}% ${metric}. The best is ${most}.` : "";
    },
  };
}

/** @param {Data.Costs} totals @param {number} price Of a miss, in false alarms. @param {Store} store @returns {Aim} */
function aimAtCost({ misses, false_alarms: alarms, positives, negatives }, price, store) {
  if (!(price > 0)) return { status: () => "Type a cost above 0." };
  const costs = store.all(misses).map((missed, stop) => price * missed + store.all(alarms)[stop]);
  const best = costs.indexOf(Math.min(...costs));
  const limit = (1 + COST_SLACK) * costs[best];
  let [first, last] = [best, best];
  while (costs[first - 1] <= limit) first--;
  while (costs[last + 1] <= limit) last++;
  const others = `${amount(negatives)} for flagging everything and ${amount(price * positives)} for flagging nothing`;
  return {
    threshold: store.thresholds[best],
    goal: { cost: { fn: price, fp: 1 } },
    plateau: { stops: [first, last], caption: `within ${percent(COST_SLACK)} of the least cost` },
    status: () =>
      `The cost here is ${amount(price * store.now(misses) + store.now(alarms))}, against ${others}.`,
  };
}

/** @param {Data.GoalChoices} choices @param {Store} store */
export function goals({ start, optima, minimums, confidence, costs }, store) {
  const status = h("p", { class: "status", role: "status", "data-test": "goal-status" });
  /** @type {{chip: HTMLElement, aim: Aim} | null} */
  let active = null;

  /** @param {typeof active} next */
  function activate(next) {
    active?.chip.classList.remove("active");
    next?.chip.classList.add("active");
    active = next;
  }

  /** @param {HTMLElement} chip @param {Aim} aim */
  function pursue(chip, aim) {
    activate({ chip, aim });
    store.show(aim.threshold ?? store.threshold);
    store.rest();
    if (aim.goal) store.host.kernel?.request(store.threshold, aim.goal);
  }

  /** @param {string} text @param {Aim} aim */
  function plainChip(text, aim) {
    const chip = button("chip", () => pursue(chip, aim), text);
    return chip;
  }

  /** @param {string} name @param {[string, number, string]} words @param {(typed: number) => Aim} aimAt */
  function typedChip(name, [before, value, after], aimAt) {
    /** @returns {void} */
    const go = () => pursue(chip, aimAt(input.valueAsNumber));
    /** @type {HTMLInputElement} */
    const input = h("input", {
      type: "number",
      step: "any",
      value,
      "aria-label": `${before} this many ${after === "%" ? "percent" : after}`,
      "data-test": `goal-${name}`,
      onchange: go,
      onkeydown: (event) => event.key === "Enter" && go(),
    });
    const chip = h("span", { class: "chip typed" }, button("", go, before), input, after);
    return chip;
  }

  const chips = [
    plainChip(`Start, ${start}`, { threshold: start, status: () => "" }),
    ...optima.map((optimum) => plainChip(`Best ${optimum.title}`, aimAtOptimum(optimum, store))),
    ...minimums.map((minimum) => {
      const title = `${minimum.metric[0].toUpperCase()}${minimum.metric.slice(1)} at least`;
      return typedChip(minimum.metric, [title, minimum.offered, "%"], (typed) =>
        aimAtMinimum(minimum, typed, confidence, store),
      );
    }),
    costs &&
      typedChip("cost", ["A miss costs", OFFERED_COST, "false alarms"], (typed) =>
        aimAtCost(costs, typed, store),
      ),
  ];
  const usual = optima.length ? aimAtOptimum(optima[0], store).plateau : undefined;
  store.on("steer", () => activate(null));

  return {
    elements: [h("div", { class: "goals" }, h("span", {}, "Go to"), ...chips), status],
    plateau: () => active?.aim.plateau ?? usual,
    update() {
      const hasLeft =
        active && !active.aim.goal && (active.aim.threshold ?? store.threshold) !== store.threshold;
      if (hasLeft) activate(null);
      setText(status, active?.aim.status() ?? "");
    },
  };
}
