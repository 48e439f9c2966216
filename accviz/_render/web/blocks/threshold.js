// The curve, the slider under it, the goals, and a slim slider that stays in view.

import { h, setText, titled } from "../dom.js";
import { percent, written } from "../format.js";
import { chart } from "../parts/chart.js";
import { ownMetric } from "../parts/goal_metric.js";
import { goals, wayToRule } from "../parts/goals.js";
import { keepLine } from "../parts/keep.js";
import { notice } from "../parts/notice.js";
import { numberBox, slider } from "../parts/slider.js";

/** @import {View} from "../dom.js" */
/** @import {Store} from "../store.js" */

/**
 * @param {Data.ThresholdChart} block
 * @param {Data.Section} section
 * @param {Store} store
 * @returns {View}
 */
export function threshold(block, section, store) {
  const curve = chart(block, section.title, store);
  const [main, slim] = [0, 1].map(() => slider(store, section.title, curve.axis));
  main.element.dataset.test = "slider";
  const box = numberBox(store, section.title, block.unit);
  const [sentence, label] = [notice(store, "sentence"), notice(store, "label")];
  const choices = store.content.goals;
  const places = choices && (choices.is_rule ? wayToRule : goals)(choices, store);

  const keep = store.hasPython && !choices?.is_rule ? keepLine(store) : undefined;
  const element = titled(
    section,
    !block.is_flat && curve.keys,
    h(
      "div",
      { class: `chart ${block.is_flat ? "flat" : block.histograms ? "" : "bare"}` },
      ...curve.elements,
      main.element,
      box.element,
    ),
    ...(places?.elements ?? []),
    box.hint,
    sentence.element,
    ...(keep?.elements ?? []),
  );

  // The main slider serves the keyboard and screen readers; the slim one is for the pointer.
  slim.element.tabIndex = -1;
  const [slimValue, slimFigures] = [h("b"), h("span", { class: "slim-figures" })];
  const bar = h(
    "div",
    { hidden: true },
    h("span", {}, section.title),
    slim.element,
    slimValue,
    label.element,
    slimFigures,
  );
  let isInView = true;
  function showBar() {
    if (!store.isHeld) bar.hidden = isInView;
  }
  // A floor's chart comes into view from its top. The bar stays until it would cover the curves.
  const [watched, rootMargin] = block.is_floor
    ? [main.element.parentElement ?? element, "0px 0px -200px"]
    : [element, "0px"];
  /** @param {IntersectionObserverEntry[]} entries */
  function onScroll(entries) {
    isInView = Boolean(entries.at(-1)?.isIntersecting);
    showBar();
  }
  new IntersectionObserver(onScroll, { rootMargin }).observe(watched);
  const slimKind = block.is_floor ? "slim floor" : "slim";
  const slimLines = block.is_floor
    ? block.lines.filter(({ key }) => key === "accuracy" || key === "coverage")
    : block.lines.slice(0, 2);
  let own = ownMetric(store);
  store.on("goal", () => {
    own = ownMetric(store);
  });

  return {
    elements: [element, h("div", { class: slimKind, "aria-hidden": "true" }, bar)],
    update() {
      places?.update();
      curve.update(places?.plateau());
      for (const control of [main, slim, box, sentence, label]) control.update();
      showBar();
      keep?.update();
      setText(slimValue, String(store.threshold));
      const decimals = store.now(block.decimals);
      const figures = slimLines.map(
        ({ title, value }) => `${title} ${percent(store.now(value), decimals)}`,
      );
      if (own?.style === "money") figures[0] = `Saving ${written(own.value(store.now), "money")}`;
      setText(slimFigures, figures.join(" · "));
    },
  };
}
