// Show the page for an anywidget model: live while there is a kernel, and as saved once there is none.

import { h } from "../dom.js";
import { main } from "../main.js";
import { mount } from "../page.js";
import { connect, hasKernel } from "./kernel.js";
import { keepSaved } from "./saved.js";

/** @import {Host} from "../store.js" */
/** @import {Action, Model, ModelEvent} from "./kernel.js" */

/** What a widget downloads or saves is this program too, so it keeps the other way in. @param {string} source This program's own text. */
export function widget(source) {
  return {
    ...main(source),
    /** @param {string} version */
    widget: (version) => ({
      render: (/** @type {any} */ { model, el }) =>
        render(model, el, { source, version, place: "notebook" }),
    }),
  };
}

/** A copy of the notebook has the same twin, which this widget must leave in sight. @param {string} id */
function hidingRule(id) {
  const twin = `[data-accviz-twin="${id}"]`;
  const beside = `.jp-OutputArea:has([data-accviz-live="${id}"]) .jp-OutputArea-child:has(> * > ${twin})`;
  return `${beside}, ${twin}:not(.jp-OutputArea *) { display: none !important; }`;
}

/**
 * Gives the function that takes it down.
 * @param {Model} model @param {HTMLElement} container @param {Host} host
 * @param {Action[]} [leftOver] Where this page replaces one that had moved: what waited on that.
 * @returns {() => void}
 */
function render(model, container, host, leftOver) {
  const twin = model.get("_twin");
  container.style.width = "100%";

  /** @param {Data.PageData} data @param {Host["kernel"]} kernel */
  function draw(data, kernel) {
    const element = h("div", { class: "accviz", "data-accviz-live": twin });
    container.replaceChildren(h("style", {}, hidingRule(twin)), element);
    return mount(element, data, { ...host, variable: model.get("_variable"), kernel });
  }
  /** @returns {Data.PageData} */
  const ofPython = () => ({
    precomputed: model.get("_precomputed"),
    on_release: model.get("_on_release"),
    share: model.get("_share"),
    threshold: model.get("_threshold"),
  });
  const data = ofPython();
  // JupyterLab keeps the container of every widget that it has ever shown.
  const empty = () => container.replaceChildren();
  if (!hasKernel(model)) {
    draw(data, undefined);
    return empty;
  }

  let isLive = true;
  const link = connect(model, { moved: () => saved.changed(true), settled: follow, gone });
  const store = draw(data, link.kernel);
  const saved = keepSaved(model, store, link.save);
  if (leftOver) saved.changed(true);
  for (const action of leftOver ?? []) action(store);
  let takeDown = () => {
    disconnect();
    empty();
  };

  /** Take Python's state, unless the reader's is newer. Letting go of a slider is a move too. @param {Action[]} waiting */
  function follow(waiting = []) {
    if (!isLive) return;
    if (link.isBehind() || store.isHeld) {
      for (const action of waiting) link.kernel.afterAnswer(action);
    } else if (model.get("_precomputed") === data.precomputed) {
      store.variable = model.get("_variable");
      store.receive(ofPython());
      for (const action of waiting) action(store);
    } else {
      // A finding names a subgroup that this page has pooled, so Python has sent another page.
      disconnect();
      takeDown = render(model, container, host, waiting);
    }
  }
  const followChange = () => follow();

  function gone() {
    if (!isLive) return;
    saved.writeOwn();
    disconnect();
    draw(store.asData(), undefined);
  }

  /** @type {[ModelEvent, () => void][]} */
  const listeners = [
    ["change:_threshold", followChange],
    ["change:_share", followChange],
    ["change:_on_release", followChange],
    ["change:_variable", followChange],
    ["change:_click", store.redraw],
    ["change:_stamp", () => saved.changed(false)],
  ];
  for (const listener of listeners) model.on(...listener);

  function disconnect() {
    isLive = false;
    for (const listener of listeners) model.off(...listener);
    link.close();
    saved.close();
  }
  return () => takeDown();
}
