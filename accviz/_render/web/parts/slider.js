// The slider and its number box. Its value is a position on the axis, snapped to a stop.

import { h, keepInPlace, setAttribute, setText } from "../dom.js";
import { asShare } from "../format.js";
import { isUnmodified } from "../keys.js";
import { enterTyping, isEdited, numberField, readNumber } from "./number.js";

/** @import {Store} from "../store.js" */
/**
 * @typedef {Pick<Store, "host" | "thresholds" | "threshold" | "isApproximate" | "slideTo" | "endSlide" | "show" | "hold" | "release" | "rest" | "type" | "redraw"> & {refuses?: (typed: number) => string}} Handle
 *   What a slider moves: a report's store, or one end of a review zone.
 */
/** @typedef {Data.SliderAxis} Axis */
/** @typedef {Data.ThresholdChart["unit"]} Unit */

/** How many stops each key moves. @type {Record<string, number>} */
const KEY_STEPS = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  PageDown: -20,
  PageUp: 20,
  Home: -Infinity,
  End: Infinity,
};

/**
 * Write a threshold. Only a zone's high one can be infinite, which flags no row.
 * @param {number} threshold
 */
export const writtenThreshold = (threshold) =>
  threshold === Infinity ? "none" : String(threshold);

/** @param {Axis} axis @param {number} threshold */
function position({ is_log_odds: isLogOdds, low, high }, threshold) {
  const odds = Math.max(threshold, 0) / Math.max(1 - threshold, 0);
  return Math.min(Math.max(isLogOdds ? Math.log(odds) : threshold, low), high);
}

/**
 * Return how far along an axis a threshold lies, from 0 to 1.
 * @param {Axis} axis
 * @param {number} threshold
 */
export const shareAlong = (axis, threshold) =>
  (position(axis, threshold) - axis.low) / (axis.high - axis.low);

/**
 * Return listeners that step the threshold by these keys. A key that is held down counts as a drag.
 * @param {Handle} store
 * @param {string[]} keys
 */
function keySteps(store, keys) {
  const holderId = Symbol("key");
  return {
    /** @param {KeyboardEvent} event */
    onkeydown(event) {
      if (!keys.includes(event.key) || !isUnmodified(event)) return;
      event.preventDefault();
      const steps = KEY_STEPS[event.key];
      const { thresholds, threshold } = store;
      const ahead = thresholds.filter((stop) => (steps > 0 ? stop > threshold : stop < threshold));
      if (steps < 0) ahead.reverse();
      if (event.repeat) store.hold(holderId);
      store.show(ahead[Math.min(Math.abs(steps), ahead.length) - 1] ?? threshold);
      if (!event.repeat) store.rest();
    },
    // Any key, since macOS sends no keyup for an arrow while Command is down.
    onkeyup: () => store.release(holderId),
    onfocusout: () => store.release(holderId),
  };
}

/** @param {Handle} store @param {string} name @param {() => Axis} currentAxis */
export function slider(store, name, currentAxis) {
  function oninput() {
    const axis = currentAxis();
    const distances = store.thresholds.map((stop) =>
      Math.abs(position(axis, stop) - range.valueAsNumber),
    );
    const least = Math.min(...distances);
    // Several stops can lie beyond an end of the axis, and that end means the farthest.
    const isAtTop = range.valueAsNumber >= axis.high - 1e-9;
    const nearest = isAtTop ? distances.lastIndexOf(least) : distances.indexOf(least);
    store.slideTo(store.thresholds[nearest]);
  }
  const pointer = Symbol("pointer");
  const release = () => keepInPlace(range, () => store.release(pointer));
  /** @type {HTMLInputElement} */
  const range = h("input", {
    type: "range",
    step: "any",
    "aria-label": name,
    oninput,
    onchange: store.endSlide,
    onpointerdown() {
      store.hold(pointer);
      enterTyping(range);
    },
    onpointerup: release,
    onpointercancel: release,
    onblur: release,
    ...keySteps(store, Object.keys(KEY_STEPS)),
  });
  return {
    element: range,
    update() {
      const axis = currentAxis();
      setAttribute(range, "min", String(axis.low));
      setAttribute(range, "max", String(axis.high));
      range.valueAsNumber = position(axis, store.threshold);
      range.ariaValueText = `${name} ${writtenThreshold(store.threshold)}`;
    },
  };
}

/**
 * Return the threshold that was typed, or a message that says what to type instead.
 * @param {string} text
 * @param {Unit} unit
 * @param {number[]} allowed
 */
function readThreshold(text, unit, allowed) {
  const stops = allowed.filter(Number.isFinite);
  if (stops.length < allowed.length && /^\s*(none|inf)/i.test(text)) return Infinity;
  const isProbability = unit !== "margin";
  const isPercent = isProbability && text.trim().endsWith("%");
  const typed = readNumber(isPercent ? text.replace("%", "") : text);
  if (typeof typed === "string" || !isProbability) return typed;
  const share = asShare(typed);
  const threshold = isPercent ? share : typed;
  if (threshold >= Math.min(0, ...stops) && threshold <= Math.max(1, ...stops)) return threshold;
  return threshold > 0 && threshold <= 100 && !isPercent
    ? `${typed} is above every ${unit}. For ${typed}%, type ${share}.`
    : `This is a ${unit}, so type a number from 0 to 1.`;
}

/**
 * Return the box for the threshold, and a hint that shows when a typed value is refused or snapped.
 * @param {Handle} store
 * @param {string} name
 * @param {Unit} unit
 */
export function numberBox(store, name, unit) {
  const hint = h("p", { class: "notice", role: "status", "data-test": "typed", hidden: true });
  let shown = Number.NaN;
  /** @param {string} words */
  function say(words) {
    setText(hint, words);
    hint.hidden = !words;
  }
  /** @param {string} text @param {boolean} wasEdited */
  function take(text, wasEdited) {
    // The box then holds only the nearest stop, which must not replace what was typed.
    if (!wasEdited && store.isApproximate) return;
    const read = readThreshold(text, unit, store.thresholds);
    const typed = (typeof read === "number" && store.refuses?.(read)) || read;
    shown = Number.NaN;
    if (typeof typed === "number") store.type(typed);
    else store.redraw();
    if (typeof typed === "string") return say(text.trim() && typed);
    const { threshold, host } = store;
    if (threshold === typed || host.kernel) return;
    const side = threshold > typed ? "higher" : "lower";
    say(
      `This page has no values at ${typed}. It shows the nearest, at ${threshold}, which is ${side}.`,
    );
  }
  const box = numberField(
    {
      // A phone's decimal keypad has no minus.
      inputmode: unit !== "margin" && "decimal",
      "aria-label": `${name}, as a number`,
      "data-test": "threshold",
      ...keySteps(store, ["ArrowUp", "ArrowDown"]),
    },
    take,
  );
  return {
    element: box,
    hint,
    update() {
      if (shown === store.threshold || isEdited(box)) return;
      shown = store.threshold;
      box.value = writtenThreshold(shown);
      say("");
    },
  };
}
