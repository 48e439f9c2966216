// Lay the sections out in a shadow root, and keep them in step with the store.

import { button, h, holdHeight } from "./dom.js";
import { keepOwnKeys } from "./keys.js";
import { shadeStyles } from "./parts/grid.js";
import { header } from "./parts/header.js";
import { enterTypingOnClick } from "./parts/number.js";
import { rows } from "./parts/rows.js";
import { verdict } from "./parts/verdict.js";
import { chosenSectionView, sectionView } from "./section.js";
import { createStore } from "./store.js";
import baseStyles from "./styles/base.css";
import breakdownStyles from "./styles/breakdown.css";
import chartStyles from "./styles/charts.css";
import heatmapStyles from "./styles/heatmap.css";
import panelStyles from "./styles/panels.css";
import tableStyles from "./styles/tables.css";
import thresholdStyles from "./styles/threshold.css";
import zoneStyles from "./styles/zone.css";
import { followTheme } from "./theme.js";

/** @import {View} from "./dom.js" */
/** @import {Host, Store} from "./store.js" */

/**
 * Draw a page inside an element, and return its store.
 * @param {HTMLElement} element
 * @param {import("./series.js").Page} page
 * @param {Host} host
 */
export function mount(element, page, host) {
  const store = createStore(page, host);
  const sections = [
    ...store.content.sections.map((section) => ({ ...section, view: sectionView(section, store) })),
    ...(store.chosen.sections ?? []).map((section, i) => ({
      ...section,
      view: chosenSectionView(i, store),
    })),
  ].sort((a, b) => (a.position ?? 0) - (b.position ?? 0));
  /** @param {string | undefined} drawer */
  const viewsIn = (drawer) =>
    sections.filter((section) => section.drawer === drawer).map(({ view }) => view);

  const views = [header(store), verdict(store), ...viewsIn(undefined)];
  if (store.hasRows) views.push(rows(store));
  const drawers = [...new Set(sections.flatMap(({ drawer }) => drawer ?? []))];
  if (drawers.length) views.push(drawerRow(drawers, viewsIn, store));

  const root = h("div", { class: "report" }, ...views.flatMap((view) => view.elements));
  fillRows(root);
  enterTypingOnClick(root);
  const aboveSlider = /** @type {NodeListOf<HTMLElement>} */ (
    root.querySelectorAll(":scope > section:has(~ section > .chart)")
  );
  store.on("frame", () => {
    for (const section of aboveSlider) holdHeight(section, store.isHeld);
    // A page that got shorter in mid-drag would scroll the slim slider from under the pointer.
    holdHeight(root, store.isHeld, "minHeight");
    for (const view of views) view.update?.();
  });
  store.show(store.threshold);

  const styles = [
    baseStyles,
    panelStyles,
    chartStyles,
    thresholdStyles,
    tableStyles,
    heatmapStyles,
    shadeStyles(),
    breakdownStyles,
    zoneStyles,
  ].join("");
  const frame = h("div", { class: "frame", lang: "en" }, root);
  element.attachShadow({ mode: "open" }).append(h("style", {}, styles), frame);
  followTheme(frame, element);
  keepOwnKeys(frame, element);
  return store;
}

/**
 * Return the row of drawers at the foot of the page.
 * @param {string[]} titles
 * @param {(title: string) => View[]} viewsIn
 * @param {Store} store
 * @returns {View}
 */
function drawerRow(titles, viewsIn, store) {
  const drawers = titles.map((title) => {
    const views = viewsIn(title);
    const body = h(
      "div",
      { class: "drawer", hidden: true },
      ...views.flatMap((view) => view.elements),
    );
    const toggle = button("fold", flip, title);
    toggle.ariaExpanded = "false";
    function flip() {
      body.hidden = !body.hidden;
      toggle.ariaExpanded = String(!body.hidden);
      store.redraw();
    }
    return { toggle, body, views };
  });
  const toggles = h(
    "div",
    { class: "more" },
    h("span", {}, "More"),
    ...drawers.map(({ toggle }) => toggle),
  );
  return {
    elements: [h("footer", {}, toggles, ...drawers.map(({ body }) => body))],
    update() {
      for (const { body, views } of drawers)
        if (!body.hidden) for (const view of views) view.update?.();
    },
  };
}

/**
 * Sections go two abreast, or two beside a tall one. One left beside a gap takes the whole row.
 * @param {HTMLElement} root
 */
function fillRows(root) {
  /** @type {HTMLElement[]} */
  let waiting = [];
  for (const section of /** @type {HTMLElement[]} */ ([...root.children])) {
    if (!section.matches("section:not(.wide)")) {
      if (waiting.length === 1) waiting[0].classList.add("wide");
      waiting = [];
      continue;
    }
    section.classList.toggle("second", waiting.length > 0);
    waiting.push(section);
    if (waiting.length === 3) waiting[0].classList.add("beside-two");
    if (waiting.length === (waiting[0].matches(".tall") ? 3 : 2)) waiting = [];
  }
}
