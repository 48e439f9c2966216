// "Go to": the start, the optima, the goals that take a typed value, and the way back to one.

import { button, h, setText } from "../dom.js";
import { asShare, asTyped, percent } from "../format.js";
import { hasDrifted, isMetNow, minimumOf } from "../goal.js";
import { candidates, costOf } from "../typed.js";
import { costChip, minimumChip, workloadChip } from "./chips.js";

/** @import {Reader, Store} from "../store.js" */
/** @import {Chip} from "./chips.js" */
/** @typedef {{stops: [number, number], caption: string}} Plateau The stops that are about as good as the best. */
/** @typedef {{plateau?: Plateau, status?: string | (string | Node)[]}} Aim What the row says of a goal, wherever the slider is. */

/**
 * @param {Data.Optimum} optimum
 * @param {Data.GoalChoices} choices
 * @param {Store} store
 * @returns {Aim}
 */
function aimAtOptimum({ metric, plateau }, choices, store) {
  const { title } = choices.metrics[metric];
  const [low, high] = plateau.map((stop) => store.thresholds[stop]);
  // The ends are rough, so they get only the digits that tell them apart.
  const places = Math.min(Math.max(Math.ceil(0.5 - Math.log10(high - low)), 0), 20);
  const [from, to] = [low, high].map((end) => Number(end.toFixed(places)));
  const caption = `about as good as the best ${title}`;
  return {
    plateau: { stops: plateau, caption },
    status: from < to ? `Any threshold from ${from} to ${to} is ${caption} on these rows.` : "",
  };
}

/**
 * @param {Data.Minimum & {level: number}} minimum
 * @param {Data.SetGoal} goal
 * @param {Data.GoalChoices} choices
 * @param {Store} store
 * @returns {Aim}
 */
function aimAtMinimum({ metric, safe, level }, goal, choices, store) {
  const typed = Number((100 * level).toFixed(9));
  const asked = goal.arguments.confidence_level;
  if (asked)
    return {
      status: `The goal is to guarantee it on new data, with ${asTyped(asked)} confidence.`,
    };
  if (goal.threshold === undefined) {
    const held = candidates(store).map(({ read }) => read(choices.metrics[metric].value) || 0);
    const most = percent(Math.max(0, ...held), 1);
    return { status: `No slider position reaches ${typed}% ${metric}. The best is ${most}.` };
  }
  const [held, holding] = safe.find(([percentage]) => percentage >= typed) ?? [typed, null];
  const surely = `${percent(choices.confidence)} confidence`;
  if (holding === null)
    return { status: `These rows cannot guarantee ${held}% on new data with ${surely}.` };
  const guarantee = {
    [`min_${metric}`]: asShare(held),
    confidence_level: choices.confidence,
  };
  const use = button("link", () => store.pursue({ arguments: guarantee, threshold: holding }));
  use.append("use a safer threshold");
  const rows = hasDrifted(store) ? "rows like these" : "new data";
  return { status: [`To guarantee ${held}% on ${rows}, with ${surely}, `, use, "."] };
}

/** @param {Data.SetGoal} goal @param {Data.Costs} costs @param {Store} store @returns {Aim} */
function aimAtCost(goal, costs, store) {
  const totals = goal.money
    ? store.all(goal.money.cost)
    : store.thresholds.map((stop) => costOf(goal, costs, /** @type {Reader} */ (store.at(stop))));
  const best = totals.indexOf(Math.min(...totals));
  const limit = totals[best] + costs.slack * Math.abs(totals[best]);
  let [first, last] = [best, best];
  while (totals[first - 1] <= limit) first--;
  while (totals[last + 1] <= limit) last++;
  const caption = `within ${percent(costs.slack)} of the lowest cost`;
  return { plateau: { stops: [first, last], caption } };
}

/**
 * @param {Data.SetGoal} goal
 * @param {Data.GoalChoices} choices
 * @param {Store} store
 * @returns {Aim}
 */
function aimAt(goal, choices, store) {
  const optimum = choices.optima.find(({ metric }) => metric === goal.arguments.maximize);
  if (optimum) return aimAtOptimum(optimum, choices, store);
  const minimum = minimumOf(goal.arguments, choices);
  if (minimum) return aimAtMinimum(minimum, goal, choices, store);
  return goal.arguments.cost && choices.costs ? aimAtCost(goal, choices.costs, store) : {};
}

/**
 * Return buttons that go back to how a file was sent, and to how its reader downloaded it.
 * @param {number} start
 * @param {Store} store
 */
function waysBack(start, store) {
  const { sent, opened, host, hasPython } = store;
  /** @param {string} how @param {Data.Sent} state */
  function wayBack(how, { threshold, goal, share }) {
    function go() {
      store.pursue(goal ?? undefined);
      store.goTo(threshold ?? undefined);
      store.chooseShare(share);
    }
    return button("chip", go, `As ${how}, ${threshold}`);
  }
  /** @param {Data.Sent} state */
  const describe = ({ threshold, goal }) => JSON.stringify([threshold, goal?.arguments]);
  if (host.kernel) return [];
  return [
    (sent.threshold !== start || sent.goal) && wayBack(hasPython ? "saved" : "sent", sent),
    describe(opened) !== describe(sent) && wayBack("downloaded", opened),
  ];
}

/**
 * Return the row for a frozen rule, which offers no goal: it says where the slider is, and leads back.
 * @param {Data.GoalChoices} choices
 * @param {Store} store
 */
export function wayToRule({ start }, store) {
  const status = h("span", { role: "status", "data-test": "goal-status" });
  const back = button("chip", () => store.goTo(start), `The rule, ${start}`);
  return {
    elements: [h("div", { class: "goals" }, h("span", {}, "Go to"), back, status)],
    plateau: () => undefined,
    update() {
      const isAtRule = store.threshold === start;
      back.classList.toggle("active", isAtRule);
      setText(status, isAtRule ? "" : "The slider is not at the rule’s threshold.");
    },
  };
}

/** @param {Data.GoalChoices} choices @param {Store} store */
export function goals(choices, store) {
  const { start, optima, minimums, costs } = choices;
  const status = h("span", { role: "status", "data-test": "goal-status" });
  /** @type {Aim} */
  let aim = {};
  let drifted = false; // when `aim` was worded

  /** @type {HTMLElement | undefined} The chip of the goal that is set. */
  let chosen;

  /** @param {Aim["status"]} words */
  function say(words = "") {
    const hadFocus = status.matches(":focus-within");
    status.replaceChildren(...[words].flat().filter(Boolean));
    if (hadFocus) clear.focus();
  }

  /** @param {string} reason */
  function refuse(reason) {
    say(store.goal ? `${reason} The goal stays as it was.` : reason);
    store.redraw();
  }

  /** @param {Data.Optimum} optimum @returns {Chip} */
  function optimumChip({ metric, threshold }) {
    const go = () => store.pursue({ arguments: { maximize: metric }, threshold });
    return {
      element: button("chip", go, `Best ${choices.metrics[metric].title}`),
      follow: (goal) => goal?.arguments.maximize === metric,
    };
  }

  // The goals that are rarer, or take more thought, wait behind a link unless one of them is set.
  const minimumChips = minimums.map((minimum) => minimumChip(minimum, choices, store, refuse));
  const usualChips = [...optima.map(optimumChip), ...minimumChips.slice(0, 2)];
  const rareChips = [
    ...minimumChips.slice(2),
    ...(costs ? [costChip(costs, store, refuse), workloadChip(costs, store, refuse)] : []),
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
  const back = button("link", () => store.pursue(store.goal), "");
  function clearGoal() {
    first.focus(); // since the link now hides
    store.pursue(undefined);
  }
  const clear = button("link", clearGoal, "Clear the goal");

  function followGoal() {
    aim = store.goal ? aimAt(store.goal, choices, store) : {};
    drifted = hasDrifted(store);
    chosen = undefined;
    for (const { element, follow } of chips) if (follow(store.goal)) chosen = element;
    if (chosen?.hidden) showRare(true);
    say(aim.status);
    setText(back, `Back to the goal’s threshold, ${store.goal?.threshold}`);
    clear.hidden = !store.goal;
  }
  store.on("goal", followGoal);
  store.on("chosen", () => {
    if (hasDrifted(store) !== drifted) followGoal();
  });
  // A download's boxes hold what they did before it, though another goal is set.
  for (const earlier of [store.sent.goal, store.lastPrices])
    for (const { follow } of chips) follow(earlier ?? undefined);
  followGoal();

  const first = button("chip", () => store.goTo(start), `Start, ${start}`);
  return {
    elements: [
      h(
        "div",
        { class: "goals" },
        h("span", {}, "Go to"),
        ...waysBack(start, store),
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
        const isShown = element === chosen && !element.matches(".refused");
        element.classList.toggle("active", isShown && isMet);
        element.classList.toggle("unmet", isShown && !isMet);
      }
      back.hidden = (store.goal?.threshold ?? store.threshold) === store.threshold;
    },
  };
}
