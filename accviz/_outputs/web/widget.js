// The adapter between an anywidget model and the page.

import { h } from "./dom.js";
import { mount } from "./page.js";

/** @import {Host, Kernel, Query} from "./types.js" */

/**
 * @typedef {object} Model
 * @property {(name: string) => any} get
 * @property {(name: string, value: unknown) => void} set
 * @property {() => void} save_changes
 * @property {(message: object) => void} send
 * @property {(event: string, listener: (message: any) => void) => void} on
 * @property {(event: string, listener: (message: any) => void) => void} off
 */

// Quick taps on an arrow key make many steps, and the kernel needs only the last.
const COMMIT_DELAY_MS = 60;
// Saving the snapshot resends the whole page.
const SNAPSHOT_DELAY_MS = 400;

/** @param {Model} model @param {HTMLElement} container @param {Host} host */
export function renderWidget(model, container, host) {
  /** @type {Map<string, (reply: any) => void>} */
  const awaited = new Map();
  let requests = 0;
  let commitTimer = 0;
  let snapshotTimer = 0;
  /** @type {number | null} The reader's last move, until the kernel has moved on from it. */
  let moved = null;
  /** @type {Query | null} */
  let clicked = null;

  /** @param {object} message @returns {Promise<any>} */
  function ask(message) {
    const id = Math.random().toString(36).slice(2);
    model.send({ id, ...message });
    return new Promise((resolve) => awaited.set(id, resolve));
  }

  function cancelCommit() {
    clearTimeout(commitTimer);
    commitTimer = 0;
  }

  function commitNow() {
    cancelCommit();
    model.set("threshold", moved);
    model.save_changes();
  }

  /** @type {Kernel} */
  const kernel = {
    commit(threshold) {
      cancelCommit();
      moved = threshold;
      commitTimer = setTimeout(commitNow, COMMIT_DELAY_MS);
    },
    request(threshold, goal) {
      cancelCommit();
      moved = null;
      requests++;
      ask({ kind: goal ? "goal" : "move", threshold, goal }).then(() => {
        requests--;
        follow();
      });
    },
    // Only the reader's own move goes along. To send back a threshold that came from Python
    // would undo any that Python has set since.
    rows(query, page) {
      if (commitTimer) commitNow();
      const isClick = query !== clicked;
      clicked = query;
      return ask({ kind: "rows", threshold: moved, query, page, isClick });
    },
  };

  const element = h("div", { class: "accviz" });
  const twin = `[data-accviz-twin="${model.get("_twin")}"]`;
  const hidden = `${twin}, .jp-OutputArea-child:has(> * > ${twin}) { display: none !important; }`;
  container.append(h("style", {}, hidden), element);
  container.style.width = "100%";
  const data = {
    lasting: model.get("_lasting"),
    current: model.get("_current"),
    threshold: model.get("threshold"),
  };
  const store = mount(element, data, { ...host, kernel });

  function follow() {
    // While a move is on its way to the kernel, the model's threshold is the older one.
    const threshold = commitTimer || requests ? null : model.get("threshold");
    if (!commitTimer && threshold !== moved) moved = null;
    store.receive(model.get("_current"), threshold);
    clearTimeout(snapshotTimer);
    snapshotTimer = setTimeout(() => model.send({ kind: "rest" }), SNAPSHOT_DELAY_MS);
  }

  /** @param {{id: string}} reply */
  function hear(reply) {
    awaited.get(reply.id)?.(reply);
    awaited.delete(reply.id);
  }

  const listeners = { "change:threshold": follow, "change:_current": follow, "msg:custom": hear };
  for (const [event, listener] of Object.entries(listeners)) model.on(event, listener);
  return () => {
    for (const [event, listener] of Object.entries(listeners)) model.off(event, listener);
    cancelCommit();
    clearTimeout(snapshotTimer);
    // JupyterLab keeps the container of every widget that it has ever shown.
    container.replaceChildren();
  };
}
