// What the page says now: the verdict, and the findings under it.

import { zoneRemarks } from "./blocks/zone.js";
import { judgeGoal } from "./goal.js";

/** @import {Store} from "./store.js" */
/** @import {Remark} from "./series.js" */

// As `WARNINGS` in _findings/subgroups.py.
const SUBGROUP_WARNINGS = [
  "subgroups-differ",
  "skill-changed",
  "errors-rose",
  "subgroups-too-small",
];

/** @param {Store} store */
const findingsByCode = (store) => ({ ...store.content.findings, ...store.chosen.findings });

/**
 * Return the warnings on the subgroups and periods of `by=`. No drag changes them.
 * @param {Store} store
 * @returns {Remark[]}
 */
export function subgroupWarnings(store) {
  const findings = findingsByCode(store);
  return SUBGROUP_WARNINGS.flatMap((code) => (findings[code] && store.now(findings[code])) ?? []);
}

/**
 * Return the verdict on all the rows, and then the findings other than `subgroupWarnings`.
 * @param {Store} store
 * @returns {Remark[]}
 */
function onAllRows(store) {
  const findings = Object.entries(findingsByCode(store))
    .filter(([code]) => !SUBGROUP_WARNINGS.includes(code))
    .flatMap(([, finding]) => store.now(finding) ?? []);
  if (store.chosen.zone) return zoneRemarks(findings, store);
  const usual = /** @type {Remark} */ (store.now(store.content.verdict));
  const all = [usual, ...findings];
  const judged = judgeGoal(store, store.threshold);
  if (!judged) return all;
  const softened = all.map((remark) => ({
    ...remark,
    severity: remark.underGoal === "yields" ? "note" : remark.severity,
    advice: "",
  }));
  return usual.underGoal === "leads" ? softened : [judged, ...softened];
}

/**
 * Return the remarks that make up the verdict, and the other findings, at the current threshold and
 * goal. Warnings on subgroups come first in the verdict, unless it is a warning without them.
 * @param {Store} store
 */
export function remarksNow(store) {
  const [[first, ...findings], warnings] = [onAllRows(store), subgroupWarnings(store)];
  const inVerdict = first.severity === "warning" ? [first, ...warnings] : [...warnings, first];
  return { inVerdict, findings };
}
