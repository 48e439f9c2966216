// "Go to": the start, the optima, the goals that take a typed value, and the way back to one.

import { button, h, setText } from "../dom.js";
import { percent } from "../format.js";
import { asTyped, costOf, isMetNow, meets, minimumOf } from "../goal.js";
import { numberField, readNumber } from "./number.js";

/** @import {Reader, Store} from "../store.js" */
/** @typedef {{stops: [number, number], caption: string}} Plateau The stops that are about as good as the best. */
/** @typedef {{plateau?: Plateau, status?: string | (string | Node)[]}} Aim What the row says of a goal, wherever the slider is. */

const OFFERED_COST = 10;

/** @param {Data.Optimum} optimum @param {Data.GoalChoices} choices @param {Store} store @returns {Aim} */
function aimAtOptimum({ metric, threshold, plateau }, choices, store) {
  const { title } = choices.metrics[metric];
  const [low, high] = plateau.map((stop) => store.thresholds[stop]);
  // The ends are rough, so they get only the digits that tell them apart.
  const places = Math.min(Math.max(Math.ceil(0.5 - Math.log10(high - low)), 0), 20);
  const [from, to] = [low, high].map((end) => Number(end.toFixed(places)));
  const range = from < to ? ` Anything from ${from} to ${to} is about as good.` : "";
  return {
    plateau: { stops: plateau, caption: `about as good as the best ${title}` },
    status: `The best ${title} on these rows is at ${threshold}.${range}`,
  };
}

/** @param {Data.Minimum & {level: number}} minimum @param {Data.SetGoal} goal @param {Data.GoalChoices} choices @param {Store} store @returns {Aim} */
function aimAtMinimum({ metric, safe, level }, goal, choices, store) {
  const typed = Number((100 * level).toFixed(9));
  const asked = goal.arguments.confidence_level;
  if (asked)
    return { status: `The goal is to hold it on new data, with ${asTyped(asked)} confidence.` };
  if (goal.threshold === undefined) {
    const held = store.all(choices.metrics[metric].value).filter(Number.isFinite);
    const most = percent(Math.max(0, ...held), 1);
    return { status: `No stop reaches ${typed}% ${metric}. The best is ${most}.` };
  }
  const [held, holding] = safe.find(([each]) => each >= typed) ?? [typed, null];
  const surely = `${percent(choices.confidence)} confidence`;
  if (holding === null)
    return { status: `These rows cannot promise ${held}% on new data with ${surely}.` };
  const promise = {
    [`min_${metric}`]: Number((held / 100).toPrecision(12)),
    confidence_level: choices.confidence,
  };
  const use = button("link", () => store.pursue({ arguments: promise, threshold: holding }));
  use.append(`use ${holding}`);
  return { status: [`To hold ${held}% on new data, with ${surely}, `, use, "."] };
}

/** @param {Data.Costs} costs @param {Data.Prices} prices @param {Store} store */
function costsByStop(costs, prices, store) {
  const readers = store.thresholds.map((each) => /** @type {Reader} */ (store.at(each)));
  const totals = readers.map((read) => costOf(costs, prices, read));
  return { totals, best: totals.indexOf(Math.min(...totals)) };
}

/** @param {Data.Costs} costs @param {Data.Prices} prices @param {Store} store @returns {Aim} */
function aimAtCost(costs, prices, store) {
  const { totals, best } = costsByStop(costs, prices, store);
  const limit = (1 + costs.slack) * totals[best];
  let [first, last] = [best, best];
  while (totals[first - 1] <= limit) first--;
  while (totals[last + 1] <= limit) last++;
  const caption = `within ${percent(costs.slack)} of the least cost`;
  return { plateau: { stops: [first, last], caption } };
}

/** The stop that gains most, of those that meet a minimum. @param {Data.Minimum} minimum @param {number} level @param {Data.GoalChoices} choices @param {Store} store */
function bestWithMinimum({ metric, gains }, level, choices, store) {
  const [held, gained] = [metric, gains].map((name) => store.all(choices.metrics[name].value));
  const [best] = [...held.keys()]
    .filter((stop) => meets(held[stop], level))
    .sort((a, b) => gained[b] - gained[a] || held[b] - held[a]);
  return store.thresholds[best];
}

/** @param {Data.GoalChoices} choices @param {Store} store */
export function goals(choices, store) {
  const { start, optima, minimums, costs } = choices;
  const status = h("span", { role: "status", "data-test": "goal-status" });
  /** @type {Aim} */
  let aim = {};

  /** @type {HTMLElement | undefined} The chip of the goal that is set. */
  let chosen;

  /** @param {Aim["status"]} words */
  function say(words = "") {
    const hadFocus = status.matches(":focus-within");
    status.replaceChildren(...[words].flat().filter(Boolean));
    if (hadFocus) clear.focus();
  }

  /** @param {Data.Optimum} optimum */
  function optimumChip(optimum) {
    const { metric, threshold } = optimum;
    const go = () => store.pursue({ arguments: { maximize: metric }, threshold });
    return {
      element: button("chip", go, `Best ${choices.metrics[metric].title}`),
      /** @param {Data.SetGoal} goal */
      aimAt: (goal) => goal.arguments.maximize === metric && aimAtOptimum(optimum, choices, store),
    };
  }

  /** @param {string} name @param {[string, number, string]} words @param {(typed: number) => Data.SetGoal | string} goalFor Or what to type instead. */
  function typedChip(name, [before, value, after], goalFor) {
    let shown = Number.NaN;
    function go() {
      const typed = readNumber(input.value.replace(after, ""));
      if (typeof typed === "string") return say(typed);
      // The goal that is set may say more than the chip does, and have an exact threshold.
      const goal = element === chosen && typed === shown ? store.goal : goalFor(typed);
      if (typeof goal === "string") return say(goal);
      // So has the one that the page opened with.
      const [wanted, opened] = [goal, store.opened.goal].map((g) => JSON.stringify(g?.arguments));
      store.pursue(wanted === opened ? store.opened.goal : goal);
    }
    /** @type {HTMLInputElement} */
    const input = numberField(
      {
        value,
        inputmode: "decimal",
        "aria-label": `${before} this many ${after === "%" ? "percent" : after}`,
        "data-test": `goal-${name}`,
      },
      go,
    );
    /** @type {HTMLElement} */
    const element = h("span", { class: "chip typed" }, button("", go, before), input, after);
    return {
      element,
      /** @param {number} typed */
      show(typed) {
        shown = Number(typed.toPrecision(12));
        if (!input.matches(":focus")) input.value = String(shown);
      },
    };
  }

  /** @param {Data.Minimum} minimum */
  function minimumChip(minimum) {
    const { metric, offered } = minimum;
    const title = `${metric[0].toUpperCase()}${metric.slice(1)} at least`;
    const { element, show } = typedChip(metric, [title, offered, "%"], (typed) => {
      if (!(typed >= 1 && typed <= 100)) return "Type a percentage from 1 to 100: 80 for 80%.";
      const level = Number((typed / 100).toPrecision(12));
      const threshold = bestWithMinimum(minimum, level, choices, store);
      return { arguments: { [`min_${metric}`]: level }, threshold };
    });
    /** @param {Data.SetGoal} goal */
    function aimAt(goal) {
      const set = minimumOf(goal.arguments, choices);
      if (set?.metric !== metric) return false;
      show(100 * set.level);
      return aimAtMinimum(set, goal, choices, store);
    }
    return { element, aimAt };
  }

  /** @param {Data.Costs} costs */
  function costChip(costs) {
    const { element, show } = typedChip(
      "cost",
      ["A miss costs", OFFERED_COST, "false alarms"],
      (fn) => {
        if (!(fn > 0)) return "Type a cost above 0.";
        const cost = { fn, fp: 1 };
        return {
          arguments: { cost },
          threshold: store.thresholds[costsByStop(costs, cost, store).best],
        };
      },
    );
    /** @param {Data.SetGoal} goal */
    function aimAt({ arguments: { cost } }) {
      if (cost?.fp) show(Number((cost.fn / cost.fp).toPrecision(6)));
      return Boolean(cost) && aimAtCost(costs, /** @type {Data.Prices} */ (cost), store);
    }
    return { element, aimAt };
  }

  const chips = [
    ...optima.map(optimumChip),
    ...minimums.map(minimumChip),
    ...(costs ? [costChip(costs)] : []),
  ];
  const back = button("link", () => store.goTo(store.goal?.threshold), "");
  function clearGoal() {
    first.focus(); // since the link now hides
    store.pursue(undefined);
  }
  const clear = button("link", clearGoal, "Clear the goal");
  const usual = optima.length ? aimAtOptimum(optima[0], choices, store).plateau : undefined;

  function followGoal() {
    [aim, chosen] = [{}, undefined];
    for (const { element, aimAt } of chips) {
      const own = store.goal && aimAt(store.goal);
      if (own) [aim, chosen] = [own, element];
    }
    say(aim.status);
    setText(back, `Back to the goal’s threshold, ${store.goal?.threshold}`);
    clear.hidden = !store.goal;
  }
  store.on("goal", followGoal);
  followGoal();

  const first = button("chip", () => store.goTo(start), `Start, ${start}`);
  const { opened, host } = store;
  function reopen() {
    store.pursue(opened.goal);
    store.goTo(opened.threshold);
  }
  const asOpened =
    !host.kernel &&
    (opened.threshold !== start || opened.goal) &&
    button("chip", reopen, `As ${store.hasPython ? "saved" : "sent"}, ${opened.threshold}`);
  return {
    elements: [
      h(
        "div",
        { class: "goals" },
        h("span", {}, "Go to"),
        asOpened,
        first,
        ...chips.map((chip) => chip.element),
      ),
      h("p", { class: "status" }, status, clear, back),
    ],
    plateau: () => aim.plateau ?? usual,
    update() {
      const isMet = Boolean(store.goal && isMetNow(store.goal, choices, store));
      for (const { element } of chips) {
        element.classList.toggle("active", element === chosen && isMet);
        element.classList.toggle("unmet", element === chosen && !isMet);
      }
      back.hidden = (store.goal?.threshold ?? store.threshold) === store.threshold;
    },
  };
}
