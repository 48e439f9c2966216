// Keep the page that the notebook saves at the widget's threshold, or say that it is not.
//
// Python updates that output by its display id, which a host forgets when the notebook is opened
// again or the cell is pasted. JupyterLab lets a widget write to the notebook itself.

import { fragmentText, verdictText } from "../download.js";

/** @import {Store} from "../store.js" */
/** @import {Model} from "./kernel.js" */

/**
 * @template T
 * @typedef {Record<"connect" | "disconnect", (slot: (sender: unknown, value: T) => void) => void>} Signal
 */
/** @typedef {{length: number, get: (i: number) => {data: Record<string, unknown>}, set: (i: number, output: object) => void}} LabOutputs */
/**
 * @typedef {object} LabContext The part of JupyterLab's document context that we use.
 * @property {{cells?: Iterable<{outputs?: LabOutputs}>}} model
 * @property {Signal<string>} saveState
 * @property {() => Promise<void>} save
 * @property {{statusChanged?: Signal<string>, kernelChanged?: Signal<unknown>}} sessionContext
 */

// Saving resends the whole page, so it waits for the slider to rest.
const REST_MS = 400;
// How long the kernel may take to answer, and a host to draw an update, before the page says so.
const PATIENCE_MS = 2000;

/**
 * @param {Model} model
 * @param {Store} store
 * @param {(kind: Data.SaveRequest["kind"]) => Promise<Data.Reply>} save
 */
export function keepSaved(model, store, save) {
  const savedId = model.get("_saved_id");
  const context = model.widget_manager?.context;
  const cells = context?.model?.cells;
  /** Whether the saved page may be behind this one, and whether Python may be. */
  let [isBehind, isUnanswered] = [false, false];
  // A save that came before the exact threshold and the tables is finished, if they come soon.
  let savedEarlyAt = 0;
  let isSaving = false;
  let [round, restTimer, patienceTimer] = [0, 0, 0];

  /** Return the notebook's outputs that hold the saved page. */
  function outputs() {
    return [...(cells ?? [])].flatMap(({ outputs: list }) =>
      Array.from({ length: list?.length ?? 0 }, (_, i) => ({
        html: String(list?.get(i).data["text/html"] ?? ""),
        /** @param {Record<string, string>} data */
        write: (data) => list?.set(i, { output_type: "display_data", data, metadata: {} }),
      })).filter(({ html }) => html.includes(`data-accviz-twin="${savedId}"`)),
    );
  }

  /** @param {Store["trouble"]} trouble */
  function setTrouble(trouble) {
    store.trouble = trouble;
    store.redraw();
  }

  /**
   * Warn if a stale saved page is drawn. Outside JupyterLab that is the only sign of one.
   * @param {string} stamp
   */
  function checkDrawn(stamp) {
    const stale = `[data-accviz-twin="${savedId}"]:not([data-accviz-stamp="${stamp}"], .widget-output *)`;
    setTrouble(document.querySelector(stale) ? "unsaved" : undefined);
  }

  /**
   * Bring the saved page up to date.
   * @param {number} thisRound Any later move starts a new round, which abandons this one.
   */
  async function rest(thisRound) {
    if (isUnanswered) patienceTimer = setTimeout(() => setTrouble("unanswered"), PATIENCE_MS);
    const { stamp } = await save("rest");
    if (thisRound !== round) return;
    clearTimeout(patienceTimer);
    isUnanswered = false;
    if (store.trouble === "unanswered") setTrouble(undefined);
    if (!cells) patienceTimer = setTimeout(() => checkDrawn(stamp), PATIENCE_MS);
    const stale = () => outputs().filter(({ html }) => !html.includes(`-stamp="${stamp}"`));
    const { saved } = stale().length ? await save("snapshot") : { saved: null };
    if (thisRound !== round) return;
    if (saved) for (const output of stale()) output.write(saved);
    isBehind = false;
    finishSave();
  }

  /** Repeat a save that came too early. It waits for any other save, or the host would take the file to have changed on disk. */
  function finishSave() {
    if (isSaving || isBehind) return;
    const isDue = Date.now() - savedEarlyAt < PATIENCE_MS;
    savedEarlyAt = 0;
    if (isDue) context?.save?.();
  }

  /** Write the current page to the notebook, without its plain tables, since a save cannot wait for Python. */
  function writeCurrentPage() {
    if (!isBehind) return;
    const marks = { "data-accviz-twin": savedId, "data-accviz-variable": store.variable };
    const data = { "text/html": fragmentText(store, marks), "text/plain": verdictText(store) };
    for (const output of outputs()) output.write(data);
  }
  /** @param {unknown} _context @param {string} state */
  function onSave(_context, state) {
    isSaving = state === "started";
    if (state === "completed") setTimeout(finishSave);
    if (!isSaving) return;
    savedEarlyAt = isBehind ? Date.now() : 0;
    writeCurrentPage();
  }
  if (cells) context?.saveState?.connect(onSave);

  function cancel() {
    round++;
    clearTimeout(restTimer);
    clearTimeout(patienceTimer);
  }

  function check() {
    cancel();
    restTimer = setTimeout(() => rest(round), REST_MS);
  }
  check();

  return {
    /** @param {boolean} isByReader False if Python made the change. */
    changed(isByReader) {
      isBehind = true;
      isUnanswered ||= isByReader;
      if (isByReader) savedEarlyAt = 0;
      check();
    },
    writeCurrentPage,
    close() {
      cancel();
      if (cells) context?.saveState?.disconnect(onSave);
    },
  };
}
