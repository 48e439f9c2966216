// The adapter between an anywidget model and the page.

import { h } from "./dom.js";
import { mount } from "./page.js";

/** @import {Host, Kernel} from "./store.js" */

/**
 * @typedef {object} Model
 * @property {<Name extends keyof Data.Traits>(name: Name) => Data.Traits[Name]} get
 * @property {(name: "threshold", value: number | null) => void} set
 * @property {() => void} save_changes
 * @property {(request: Data.Request) => void} send
 * @property {Listen} on
 * @property {Listen} off
 */
/** @typedef {(event: `change:${keyof Data.Traits}` | "msg:custom", listener: (reply: Data.Reply) => void) => void} Listen
 */

// Quick taps on an arrow key make many steps, and the kernel needs only the last.
const COMMIT_DELAY_MS = 60;
// Saving the snapshot resends the whole page.
const SNAPSHOT_DELAY_MS = 400;

/** @param {Model} model @param {HTMLElement} container @param {Host} host */
export function renderWidget(model, container, host) {
  /** @type {Map<string, (rows: Data.RowsPage | null) => void>} */
  const awaited = new Map();
  let requests = 0;
  let hasCommitted = false;
  let commitTimer = 0;
  let snapshotTimer = 0;
  /** @type {number | null} The reader's last move, until the kernel has moved on from it. */
  let moved = null;
  /** @type {Data.RowFilter | null} */
  let clicked = null;

  const newId = () => Math.random().toString(36).slice(2);

  /** @param {Data.MoveRequest | Data.GoalRequest | Data.RowsRequest} request @returns {Promise<Data.RowsPage | null>} */
  function ask(request) {
    model.send(request);
    return new Promise((resolve) => awaited.set(request.id, resolve));
  }

  function cancelCommit() {
    clearTimeout(commitTimer);
    commitTimer = 0;
  }

  function commitNow() {
    cancelCommit();
    hasCommitted = true;
    model.set("threshold", moved);
    model.save_changes();
  }

  /** @param {Data.MoveRequest | Data.GoalRequest} request */
  async function change(request) {
    cancelCommit();
    moved = null;
    requests++;
    const mayOvertake = hasCommitted;
    hasCommitted = false;
    await ask(request);
    // Jupyter holds a trait back while the kernel is busy, and it then lands after the request.
    if (mayOvertake && moved === null && requests === 1) await ask(request);
    requests--;
    follow();
  }

  /** @type {Kernel} */
  const kernel = {
    commit(threshold) {
      cancelCommit();
      moved = threshold;
      commitTimer = setTimeout(commitNow, COMMIT_DELAY_MS);
    },
    request: (threshold) => change({ kind: "move", id: newId(), threshold }),
    pursue: (goal, threshold) => change({ kind: "goal", id: newId(), threshold, goal }),
    // Only the reader's own move goes along. To send back a threshold that came from Python
    // would undo any that Python has set since.
    rows(where, page) {
      if (commitTimer) commitNow();
      const isClick = where !== clicked;
      clicked = where;
      return ask({ kind: "rows", id: newId(), threshold: moved, where, page, is_click: isClick });
    },
  };

  const element = h("div", { class: "accviz" });
  const twin = `[data-accviz-twin="${model.get("_twin")}"]`;
  const hidden = `${twin}, .jp-OutputArea-child:has(> * > ${twin}) { display: none !important; }`;
  container.append(h("style", {}, hidden), element);
  container.style.width = "100%";
  const data = {
    precomputed: model.get("_precomputed"),
    on_release: model.get("_on_release"),
    threshold: model.get("threshold"),
  };
  const store = mount(element, data, { ...host, kernel });

  function follow() {
    // While a move is on its way to the kernel, the model's threshold is the older one.
    const threshold = commitTimer || requests ? null : model.get("threshold");
    if (!commitTimer && threshold !== moved) moved = null;
    store.receive(model.get("_on_release"), threshold);
    clearTimeout(snapshotTimer);
    snapshotTimer = setTimeout(() => model.send({ kind: "rest" }), SNAPSHOT_DELAY_MS);
  }

  /** @param {Data.Reply} reply */
  function hear(reply) {
    awaited.get(reply.id)?.(reply.rows);
    awaited.delete(reply.id);
  }

  /** @param {"on" | "off"} turn */
  function listen(turn) {
    model[turn]("change:threshold", follow);
    model[turn]("change:_on_release", follow);
    model[turn]("msg:custom", hear);
  }

  listen("on");
  return () => {
    listen("off");
    cancelCommit();
    clearTimeout(snapshotTimer);
    // JupyterLab keeps the container of every widget that it has ever shown.
    container.replaceChildren();
  };
}
