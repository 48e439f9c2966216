// Show the page for an anywidget model: live while there is a kernel, and as saved once there is none.

import { h } from "../dom.js";
import { main } from "../main.js";
import { mount } from "../page.js";
import { decompressPage } from "../series.js";
import { connect, hasKernel } from "./kernel.js";
import { keepSaved } from "./saved.js";

/** @import {Page} from "../series.js" */
/** @import {Host} from "../store.js" */
/** @import {Action, Model, ModelEvent} from "./kernel.js" */

/**
 * The widget's entry point. It includes the file's, since what a widget downloads or saves runs
 * this same program.
 * @param {string} source This program's own text.
 */
export function widget(source) {
  return {
    ...main(source),
    /** @param {string} version */
    widget: (version) => ({
      render: (/** @type {any} */ { model, el }) =>
        render(model, el, { source, version, place: "notebook", kept: {} }),
    }),
  };
}

/**
 * Return the CSS that hides the widget's saved page, but not the same page in a copy of the
 * notebook.
 * @param {string} savedId
 */
function hidingRule(savedId) {
  const saved = `[data-accviz-twin="${savedId}"]`;
  const beside = `.jp-OutputArea:has([data-accviz-live="${savedId}"]) .jp-OutputArea-child:has(> * > ${saved})`;
  return `${beside}, ${saved}:not(.jp-OutputArea *) { display: none !important; }`;
}

/**
 * Return the page as Python last sent it.
 * @param {Model} model
 * @returns {Data.CompressedPage}
 */
const compressedPageOf = (model) => ({
  precomputed: model.get("_precomputed"),
  on_release: model.get("_on_release"),
  share: model.get("_share"),
  threshold: model.get("_threshold"),
});

/**
 * Show the page once it is decompressed, and return the function that removes it.
 * @param {Model} model
 * @param {HTMLElement} container
 * @param {Host} host
 */
function render(model, container, host) {
  container.style.width = "100%";
  let isRemoved = false;
  let disconnect = () => {};
  decompressPage(compressedPageOf(model)).then((page) => {
    if (!isRemoved) disconnect = show(model, container, host, page);
  });
  return () => {
    isRemoved = true;
    disconnect();
    // JupyterLab keeps the container of every widget that it has ever shown.
    container.replaceChildren();
  };
}

/**
 * Draw a page and keep it in step with Python. Return the function that disconnects it.
 * @param {Model} model
 * @param {HTMLElement} container
 * @param {Host} host
 * @param {Page} firstPage
 * @param {Action[]} [leftOver] If this page replaces another, the actions that still waited on
 *   that.
 * @returns {() => void}
 */
function show(model, container, host, firstPage, leftOver) {
  const savedId = model.get("_saved_id");

  /** @param {Page} page @param {Host["kernel"]} kernel */
  function draw(page, kernel) {
    const element = h("div", { class: "accviz", "data-accviz-live": savedId });
    container.replaceChildren(h("style", {}, hidingRule(savedId)), element);
    return mount(element, page, { ...host, variable: model.get("_variable"), kernel });
  }
  if (!hasKernel(model)) {
    draw(firstPage, undefined);
    return () => {};
  }

  let [isLive, isDecompressing, latest] = [true, false, firstPage];
  let disconnectLatest = disconnect;
  const link = connect(model, { moved: () => saved.changed(true), settled: follow, gone });
  const store = draw(firstPage, link.kernel);
  const saved = keepSaved(model, store, link.save);
  if (leftOver) saved.changed(true);
  for (const action of leftOver ?? []) link.kernel.afterAnswer(action);

  /**
   * Show Python's state, unless the reader's is newer. A held slider counts as newer, since letting
   * it go is a move. Only one decompression runs at a time, and the model is read again after it,
   * so an older state never replaces a newer one.
   */
  async function follow() {
    if (!isLive || isDecompressing || link.isBehind() || store.isHeld) return;
    const compressed = compressedPageOf(model);
    const { precomputed, on_release } = latest.compressed;
    if (compressed.precomputed !== precomputed || compressed.on_release !== on_release) {
      isDecompressing = true;
      latest = await decompressPage(compressed, latest);
      isDecompressing = false;
      follow();
    } else if (precomputed === firstPage.compressed.precomputed) {
      store.variable = model.get("_variable");
      store.receive({ ...latest, compressed });
      for (const action of link.takeWaiting()) action(store);
    } else {
      // A finding names a subgroup that this page has pooled, so Python has sent another page.
      disconnect();
      const page = { ...latest, compressed };
      disconnectLatest = show(model, container, host, page, link.takeWaiting());
    }
  }

  function gone() {
    if (!isLive) return;
    saved.writeCurrentPage();
    disconnect();
    draw(store.currentPage(), undefined);
  }

  /** @type {[ModelEvent, () => void][]} */
  const listeners = [
    ["change:_threshold", follow],
    ["change:_share", follow],
    ["change:_on_release", follow],
    ["change:_variable", follow],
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
  // Python may have moved on while the first page was being decompressed.
  follow();
  return () => disconnectLatest();
}
