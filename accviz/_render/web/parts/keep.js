// In a notebook, the line of Python to paste, since a move does not survive running its cell again.

import { copyButton, h, setText } from "../dom.js";
import { PER_ROW } from "../typed.js";

/** @import {Store} from "../store.js" */

// Of the low-confidence slice, as in Python.
const DEFAULT_SHARE = 0.05;

/**
 * Return the report's variable, unless it has to be built again with its positive class.
 * @param {Store} store
 */
const variableToSet = (store) => (store.content.goals?.pos_label ? "" : store.variable);

/**
 * Return whether the line should set the share. `Report` has no argument for it, so that needs a
 * variable.
 * @param {Store} store
 */
const hasShareToSet = (store) => variableToSet(store) && store.share !== DEFAULT_SHARE;

/**
 * Return Python that reproduces the page's state: assignments, or keyword arguments if there is no
 * variable.
 * @param {Store} store
 */
function lineToKeep(store) {
  if (store.chosen.zone) {
    const pair = `${store.threshold}, ${store.upper}`.replace("Infinity", 'float("inf")');
    return store.variable ? `${store.variable}.thresholds = (${pair})` : pair;
  }
  const { goal, share } = store;
  const threshold = store.typedThreshold ?? store.threshold;
  const [variable, label] = [variableToSet(store), store.content.goals?.pos_label];
  const written = JSON.stringify(goal?.arguments ?? null).replace(/[:,]/g, "$& ");
  /** @param {string} name @param {string | number} value */
  const set = (name, value) => (variable ? `${variable}.${name} = ${value}` : `${name}=${value}`);
  const hasColumn = Object.values(goal?.arguments.cost ?? {}).includes(PER_ROW);
  const goalSets = hasColumn ? undefined : goal?.threshold;
  const lines = [
    label && set("pos_label", label),
    goalSets !== undefined && set("goal", written),
    goalSets !== threshold && set("threshold", threshold),
    hasShareToSet(store) && set("low_confidence_share", share),
  ];
  return lines.filter(Boolean).join(variable ? "; " : ", ");
}

/** @param {Store} store @returns {Required<import("../dom.js").View>} */
export function keepLine(store) {
  const [lead, code] = [h("span"), h("code")];
  const copy = copyButton("Copy", () => lineToKeep(store));
  const element = h("p", { class: "keep" }, lead, code, " ", copy);
  const firstZone = String([store.threshold, store.upper]);
  return {
    elements: [element],
    update() {
      const { zone } = store.chosen;
      const toBuild = `To keep it, give ${zone ? "review_zone" : "Report"} `;
      setText(lead, variableToSet(store) ? "To keep it in your notebook: " : toBuild);
      setText(code, lineToKeep(store));
      const isAtStart = zone
        ? String([store.threshold, store.upper]) === firstZone
        : store.threshold === store.content.goals?.start && !store.goal && !hasShareToSet(store);
      element.style.visibility = isAtStart ? "hidden" : "";
    },
  };
}
