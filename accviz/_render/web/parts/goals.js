// "Go to": the start, the optima, the goals that take a typed value, and the way back to one.

import { button, h, setText } from "../dom.js";
import { asTyped, percent } from "../format.js";
import { isMetNow, minimumOf } from "../goal.js";
import { costsByStop, forMinimum, forPrices, forWorkload } from "../typed.js";
import { numberField, readNumber } from "./number.js";

/** @import {Store} from "../store.js" */
/** @typedef {{stops: [number, number], caption: string}} Plateau The stops that are about as good as the best. */
/** @typedef {{plateau?: Plateau, status?: string | (string | Node)[]}} Aim What the row says of a goal, wherever the slider is. */
/** @typedef {[string, string, number | string, string?]} Field Its key, the words before it, its first value, and its label. */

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

/** @param {number[]} totals The cost at each stop. @param {Data.Costs} costs @returns {Aim} */
function aimAtCost(totals, costs) {
  const best = totals.indexOf(Math.min(...totals));
  const limit = totals[best] + costs.slack * Math.abs(totals[best]);
  let [first, last] = [best, best];
  while (totals[first - 1] <= limit) first--;
  while (totals[last + 1] <= limit) last++;
  const caption = `within ${percent(costs.slack)} of the least cost`;
  return { plateau: { stops: [first, last], caption } };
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

  /** @param {Field[]} fields @param {string} after @param {(typed: number[], isPercent: boolean) => Data.SetGoal | string} goalFor Or what to type instead. */
  function typedChip(fields, after, goalFor) {
    let shown = "";
    function go() {
      const texts = inputs.map(({ value }) => value);
      const typed = texts.map((text) => readNumber(text.replace(/%|rows?/, "")));
      // The goal that is set may say more than the chip does, and have an exact threshold.
      const isSet = element === chosen && String(texts) === shown;
      const fault = typed.find((each) => typeof each === "string");
      const goal = isSet
        ? store.goal
        : (fault ?? goalFor(typed.map(Number), texts[0].includes("%")));
      if (typeof goal === "string") return say(goal);
      // So has the one that a file opened with.
      const [wanted, opened] = [goal, store.opened.goal].map((g) => JSON.stringify(g?.arguments));
      store.pursue(wanted === opened && !store.host.kernel ? store.opened.goal : goal);
    }
    /** @type {HTMLInputElement[]} */
    const inputs = fields.map(([key, words, value, label = `${words} this many percent`]) =>
      numberField(
        { value, inputmode: "decimal", "aria-label": label, "data-test": `goal-${key}` },
        go,
      ),
    );
    const parts = fields.flatMap(([, words], i) => [i ? words : button("", go, words), inputs[i]]);
    /** @type {HTMLElement} */
    const element = h("span", { class: "chip typed" }, ...parts, after);
    return {
      element,
      /** @param {(number | string)[]} values */
      show(...values) {
        shown = String(values);
        for (const [i, input] of inputs.entries())
          if (!input.matches(":focus")) input.value = String(values[i]);
      },
    };
  }

  /** @param {Data.Minimum} minimum */
  function minimumChip(minimum) {
    const { metric, offered } = minimum;
    const title = `${metric[0].toUpperCase()}${metric.slice(1)} at least`;
    const { element, show } = typedChip([[metric, title, offered]], "%", ([typed]) =>
      forMinimum(minimum, typed, choices, store),
    );
    /** @param {Data.SetGoal} goal */
    function aimAt(goal) {
      const set = minimumOf(goal.arguments, choices);
      if (set?.metric !== metric) return false;
      show(Number((100 * set.level).toPrecision(12)));
      return aimAtMinimum(set, goal, choices, store);
    }
    return { element, aimAt };
  }

  /** @param {Data.Costs} costs */
  function costChip(costs) {
    /** @type {Field[]} */
    const fields = [
      ["cost", "A miss costs", OFFERED_COST, "The cost of a miss"],
      ["alarm", "and a false alarm", 1, "The cost of a false alarm"],
    ];
    const { element, show } = typedChip(fields, "", ([fn, fp]) =>
      forPrices({ fn, fp }, costs, store),
    );
    /** @param {Data.SetGoal} goal */
    function aimAt({ arguments: given, money }) {
      if (!given.cost) return false;
      const { fn = 0, fp = 0 } = given.cost;
      show(...[fn, fp].map((price) => (typeof price === "string" ? "per row" : price)));
      const typed = { fn: Number(fn), fp: Number(fp) };
      return aimAtCost(money ? store.all(money.cost) : costsByStop(costs, typed, store), costs);
    }
    return { element, aimAt };
  }

  /** @param {Data.Costs} costs */
  function workloadChip(costs) {
    /** @type {Field} */
    const field = [
      "workload",
      "Flag at most",
      "5%",
      "Flag at most this many rows, or this percentage",
    ];
    const { element, show } = typedChip([field], "", ([typed], isPercent) =>
      forWorkload(typed, isPercent, costs, store),
    );
    /** @param {Data.SetGoal} goal */
    function aimAt({ arguments: { max_flagged: most = 0 }, workload }) {
      if (workload) show(most === workload.most ? asTyped(most) : `${most} rows`);
      return workload && {};
    }
    return { element, aimAt };
  }

  // The goals that are rarer, or take more thought, wait behind a link unless one of them is set.
  const [common, rarer] = [minimums.slice(0, 2), minimums.slice(2)];
  const usualChips = [...optima.map(optimumChip), ...common.map(minimumChip)];
  const rareChips = [
    ...rarer.map(minimumChip),
    ...(costs ? [costChip(costs), workloadChip(costs)] : []),
  ];
  const chips = [...usualChips, ...rareChips];
  /** @param {boolean} isOpen */
  function showRare(isOpen) {
    for (const { element } of rareChips) element.hidden = !isOpen;
    more.hidden = isOpen || !rareChips.length;
  }
  function openRare() {
    showRare(true);
    rareChips[0].element.querySelector("button")?.focus();
  }
  const more = button("link", openRare, "More goals");
  showRare(false);
  const back = button("link", () => store.goTo(store.goal?.threshold), "");
  function clearGoal() {
    first.focus(); // since the link now hides
    store.pursue(undefined);
  }
  const clear = button("link", clearGoal, "Clear the goal");

  function followGoal() {
    [aim, chosen] = [{}, undefined];
    for (const { element, aimAt } of chips) {
      const own = store.goal && aimAt(store.goal);
      if (own) [aim, chosen] = [own, element];
    }
    if (chosen?.hidden) showRare(true);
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
        more,
      ),
      h("p", { class: "status" }, status, clear, back),
    ],
    plateau: () => aim.plateau,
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
