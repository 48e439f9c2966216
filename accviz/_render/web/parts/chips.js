// The goals that take typed values: a minimum, prices and a workload.

import { button, h } from "../dom.js";
import { asTyped } from "../format.js";
import { minimumOf } from "../goal.js";
import { CELLS, forMinimum, forPrices, forWorkload, PER_ROW } from "../typed.js";
import { isEdited, numberField, readAmount, readNumber } from "./number.js";

/** @import {Store} from "../store.js" */
/**
 * @typedef {object} Chip
 * @property {HTMLElement} element
 * @property {(goal: Data.SetGoal | undefined) => boolean} follow Shows the goal, if it is of this chip's kind, and says whether it is.
 */
/**
 * @typedef {object} Field
 * @property {string} key
 * @property {string} words The text before the box.
 * @property {string} label
 * @property {string} first The initial text. A field whose text is empty is hidden.
 * @property {boolean} [needsSigns] Such as % and minus, which a phone's keypad of digits lacks.
 */
/**
 * @typedef {object} Kind
 * @property {Field[]} fields
 * @property {string} [after]
 * @property {(goal: Data.SetGoal) => string[] | undefined} textsOf Returns the fields' texts, if the goal is of this kind.
 * @property {(texts: string[]) => Data.SetGoal | string} goalFor Returns the goal, or a message that says what to type instead.
 */
/** @typedef {(reason: string) => void} Refuse */

/**
 * Return a key by which goals compare equal, whatever the order of their prices. A missing price is
 * 0.
 * @param {Data.SetGoal} goal
 */
function goalKey({ arguments: { cost, ...others } }) {
  return JSON.stringify([others, CELLS.map((cell) => cost?.[cell] ?? 0)]);
}

/** @param {Kind} kind @param {Store} store @param {Refuse} refuse */
function typedChip({ fields, after, textsOf, goalFor }, store, refuse) {
  /** The texts that were last taken. */
  let taken = fields.map(({ first }) => first);
  function go() {
    const texts = inputs.map(({ value }) => value);
    // The goal that is set may say more than the chip does, and have an exact threshold.
    const isSet = store.goal && JSON.stringify(textsOf(store.goal)) === JSON.stringify(texts);
    const goal = (isSet && store.goal) || goalFor(texts);
    if (typeof goal === "string") {
      markRefused(true);
      return refuse(goal);
    }
    // The goal that a file was exported with has an exact threshold too.
    const sent = !store.host.kernel && store.sent.goal;
    store.pursue(sent && goalKey(sent) === goalKey(goal) ? sent : goal);
  }
  const inputs = fields.map(({ key, label, needsSigns }) =>
    numberField(
      { inputmode: !needsSigns && "decimal", "aria-label": label, "data-test": `goal-${key}` },
      go,
    ),
  );
  const parts = fields.map(({ words }, i) =>
    h("span", {}, i ? words : button("", go, words), inputs[i]),
  );
  const element = h("span", { class: "chip typed" }, ...parts, after);

  /** @param {boolean} isRefused */
  function markRefused(isRefused) {
    element.classList.toggle("refused", isRefused);
    for (const input of inputs) input.ariaInvalid = isRefused ? "true" : null;
  }
  /** @param {string[]} texts */
  function show(texts) {
    taken = texts;
    markRefused(false);
    for (const [i, input] of inputs.entries()) {
      if (!isEdited(input)) input.value = texts[i];
      parts[i].hidden = !texts[i];
    }
  }
  return {
    element,
    /** @param {Data.SetGoal | undefined} goal */
    follow(goal) {
      const texts = goal && textsOf(goal);
      show(texts ?? taken);
      return Boolean(texts);
    },
    /**
     * Go back to the first texts, if these are among those on show.
     * @param {string} text
     */
    forget(text) {
      if (taken.includes(text)) show(fields.map(({ first }) => first));
    },
  };
}

/**
 * @param {Data.Minimum} minimum
 * @param {Data.GoalChoices} choices
 * @param {Store} store
 * @param {Refuse} refuse
 * @returns {Chip}
 */
export function minimumChip(minimum, choices, store, refuse) {
  const { metric, offered } = minimum;
  const words = `${metric[0].toUpperCase()}${metric.slice(1)} at least`;
  /** @type {Kind} */
  const kind = {
    fields: [{ key: metric, words, label: `${words} this many percent`, first: String(offered) }],
    after: "%",
    textsOf(goal) {
      const set = minimumOf(goal.arguments, choices);
      return set?.metric === metric ? [asTyped(set.level).replace("%", "")] : undefined;
    },
    goalFor([text]) {
      const typed = readNumber(text.replace(/[%％]/, ""));
      return typeof typed === "string" ? typed : forMinimum(minimum, typed, choices, store);
    },
  };
  return typedChip(kind, store, refuse);
}

/**
 * Return the chip for prices. Those of right answers show only if the goal has them.
 * @param {Data.Costs} costs
 * @param {Store} store
 * @param {Refuse} refuse
 * @returns {Chip}
 */
export function costChip(costs, store, refuse) {
  /** Return the goal whose sums of per-row prices the page has. */
  const source = () => (store.host.kernel ? store.chosen.goal : store.sent.goal);
  /** @type {Kind} */
  const kind = {
    fields: [
      { key: "cost", words: "A miss costs", label: "The cost of a miss", first: "10" },
      { key: "alarm", words: "and a false alarm", label: "The cost of a false alarm", first: "1" },
      ...[
        ["found", "a found positive"],
        ["passed", "a correctly passed row"],
      ].map(([key, name]) => ({
        key,
        words: `and ${name}`,
        label: `The cost of ${name}`,
        first: "",
        needsSigns: true,
      })),
    ],
    textsOf: ({ arguments: { cost } }) =>
      cost &&
      CELLS.map((cell, i) =>
        typeof cost[cell] === "string" ? PER_ROW : String(cost[cell] ?? (i < 2 ? 0 : "")),
      ),
    goalFor(texts) {
      /** @type {Record<string, number | string>} */
      const cost = {};
      const { arguments: sourceArguments, row_prices: rowPrices } = source() ?? {};
      for (const [i, cell] of CELLS.entries()) {
        const text = texts[i].trim();
        if (i >= 2 && !text) continue;
        const perRow = text === PER_ROW && rowPrices?.[cell] && sourceArguments?.cost?.[cell];
        const price = perRow || readAmount(text);
        if (!perRow && typeof price === "string")
          return rowPrices?.[cell] ? `${price} Or type “${PER_ROW}”.` : price;
        cost[cell] = price;
      }
      return forPrices(cost, rowPrices, costs, store);
    },
  };
  const chip = typedChip(kind, store, refuse);
  // Once Python has another goal, it no longer sends the totals of those prices.
  store.on("chosen", () => source()?.row_prices || chip.forget(PER_ROW));
  return chip;
}

/** @param {Data.Costs} costs @param {Store} store @param {Refuse} refuse @returns {Chip} */
export function workloadChip(costs, store, refuse) {
  const label = "Flag at most this many rows, or this percentage";
  /** @type {Kind} */
  const kind = {
    fields: [{ key: "workload", words: "Flag at most", label, first: "5%", needsSigns: true }],
    textsOf: ({ arguments: { max_flagged: most = 0 }, workload }) =>
      workload && [most === workload.most ? asTyped(most) : `${most} rows`],
    goalFor([text]) {
      const isPercent = /[%％]/.test(text);
      const typed = (isPercent ? readNumber : readAmount)(text.replace(/[%％]|rows?/i, ""));
      return typeof typed === "string" ? typed : forWorkload(typed, isPercent, costs, store);
    },
  };
  return typedChip(kind, store, refuse);
}
