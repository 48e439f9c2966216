// The row of headline figures. A goal's own metric leads it, unless it is there already.

import { h, holdHeight } from "../dom.js";
import { ownMetric } from "../parts/goal_metric.js";
import { tileView } from "../parts/tile.js";

/** @import {View} from "../dom.js" */
/** @import {Store} from "../store.js" */

/**
 * Return the row of tiles, which has no title.
 * @param {Data.Intervals} block
 * @param {Data.Section} _section
 * @param {Store} store
 * @returns {View}
 */
export function tiles({ rows, other_title: otherTitle }, _section, store) {
  const [ofGoal, views] = [tileView(), rows.map(() => tileView())];
  const element = h("div", { class: "tiles" }, ...views.map((view) => view.element));
  /** @type {ReturnType<typeof ownMetric>} */
  let own;
  function followGoal() {
    own = ownMetric(store);
    if (rows.some(({ key }) => key === own?.key)) own = undefined;
    if (own) element.prepend(ofGoal.element);
    else ofGoal.element.remove();
    element.style.setProperty("--tiles", String(views.length + (own ? 1 : 0)));
  }
  store.on("goal", followGoal);
  followGoal();

  /** @param {NonNullable<typeof own>} metric */
  function showOwn(metric) {
    const [low, high] = metric.ends.map(store.number);
    const decimals = metric.style === "decimal" ? 2 : store.number(store.content.goals?.decimals);
    const [value, other] = [metric.value(store.now), store.goal?.recorded];
    ofGoal.show({ ...metric, value, low, high, decimals, other, otherTitle, isOfGoal: true });
  }
  return {
    elements: [element],
    update() {
      holdHeight(element, store.isHeld);
      if (own) showOwn(own);
      rows.forEach((row, i) => {
        const series = [row.value, row.low, row.high, row.tick, row.other, row.decimals];
        const [value, low, high, tick, other, places] = series.map(store.number);
        const [decimals, caption] = [places || 0, store.words(row.caption)];
        views[i].show({ ...row, value, low, high, tick, other, decimals, caption, otherTitle });
      });
    },
  };
}
