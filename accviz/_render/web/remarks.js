// What the page says now: the verdict, and the findings under it.

import { zoneRemarks } from "./blocks/zone.js";
import { judgeGoal } from "./goal.js";

/** @import {Store} from "./store.js" */
/** @import {Remark} from "./series.js" */

/**
 * Return the verdict and then the other findings, at the current threshold and goal.
 * @param {Store} store
 */
export function remarksNow(store) {
  if (store.chosen.zone) return zoneRemarks(store);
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
