// The curve, the slider under it, the goals, and a slim slider that stays in view.

import { button, h, section, setText, wide } from "../dom.js";
import { percent } from "../format.js";
import { chart } from "../parts/chart.js";
import { numberBox, slider } from "../parts/slider.js";
import { goals } from "./goals.js";

/** @import {Panel, Store} from "../types.js" */

/**
 * @typedef {object} Fixed
 * @property {string} title
 * @property {string} question
 * @property {{metric: string, title: string, on: boolean}[]} lines
 * @property {string} baseline
 * @property {string[]} groups The names of the two histograms.
 * @property {boolean} isFloor
 * @property {import("../parts/slider.js").Axis[]} axes
 */

/** @param {Fixed} fixed @param {Store} store @returns {Panel} */
export function threshold(fixed, store) {
  let [axis] = fixed.axes;
  const curve = chart(fixed, store);
  const [main, slim] = [0, 1].map(() => slider(store, fixed.title, () => axis));
  main.element.dataset.test = "slider";
  const box = numberBox(store, fixed.title);
  const places = goals(store.fixed.goals, store);

  const axisSwitch = button(
    "chip small",
    () => useAxis(fixed.axes.find((other) => other !== axis) ?? axis),
    "Log-odds axis",
  );
  axisSwitch.hidden = fixed.axes.length < 2;
  /** @param {Fixed["axes"][number]} chosen */
  function useAxis(chosen) {
    axis = chosen;
    axisSwitch.ariaPressed = String(axis.isLogOdds);
    curve.draw(axis);
    store.redraw();
  }
  useAxis(axis);

  const code = h("code");
  const copy = button("link", () => navigator.clipboard?.writeText(code.textContent ?? ""), "Copy");
  const keep = h(
    "p",
    { class: "keep" },
    "To keep it in your notebook: ",
    code,
    " ",
    navigator.clipboard && copy,
  );
  const element = section(
    fixed.title,
    fixed.question,
    h("div", { class: "keys" }, ...curve.keys, axisSwitch),
    h("div", { class: "chart" }, ...curve.elements, main.element, box.element),
    ...places.elements,
    keep,
  );

  // The main slider serves the keyboard and screen readers; the slim one is for the pointer.
  slim.element.tabIndex = -1;
  const [slimValue, slimFigures] = [h("b"), h("span", { class: "slim-figures" })];
  const bar = h(
    "div",
    { hidden: true },
    h("span", {}, fixed.title),
    slim.element,
    slimValue,
    slimFigures,
  );
  new IntersectionObserver((entries) => {
    bar.hidden = Boolean(entries.at(-1)?.isIntersecting);
  }).observe(element);

  return {
    elements: [wide(element), h("div", { class: "slim", "aria-hidden": "true" }, bar)],
    update(frame) {
      places.update(frame);
      curve.update(frame, axis, places.plateau());
      for (const control of [main, slim, box]) control.update();
      setText(code, `report.threshold = ${store.threshold}`);
      keep.style.visibility = store.threshold === store.fixed.goals.start ? "hidden" : "";
      setText(slimValue, String(store.threshold));
      const figures = fixed.lines
        .slice(0, 2)
        .map(
          ({ metric, title }) =>
            `${title} ${percent(frame.metrics[metric].value, frame.tiles[metric].places)}`,
        );
      setText(slimFigures, figures.join(" · "));
    },
  };
}
