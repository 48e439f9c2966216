// Talk to Python through an anywidget model, and notice when nobody is there.

/** @import {Kernel} from "../store.js" */
/** @import {LabContext} from "./saved.js" */

/**
 * @typedef {object} Model
 * @property {<Name extends keyof Traits>(name: Name) => Traits[Name]} get
 * @property {(name: "threshold", value: number | null) => void} set
 * @property {() => void} save_changes
 * @property {(request: Data.Request) => void} send
 * @property {Listen} on
 * @property {Listen} off
 * @property {{context?: Partial<LabContext>}} [widget_manager]
 */
/** @typedef {Data.Traits & {layout?: {comm_live?: boolean}}} Traits */
/** @typedef {`change:${keyof Data.Traits}` | "msg:custom" | "comm_live_update"} ModelEvent */
/** @typedef {(event: ModelEvent, listener: (reply: Data.Reply) => void) => void} Listen */

/**
 * @typedef {object} Listeners
 * @property {() => void} moved The reader has changed the threshold or the goal.
 * @property {() => void} settled Python has answered such a change.
 * @property {() => void} gone The kernel has restarted or stopped.
 */

// Quick taps on an arrow key make many steps, and the kernel needs only the last.
const COMMIT_DELAY_MS = 60;
const ENDINGS = ["restarting", "autorestarting", "terminating", "dead"];

/** anywidget hides whether its own model has a kernel. Its layout is a whole model, and tells. @param {Model} model */
export const hasKernel = (model) => model.get("layout")?.comm_live !== false;

/** @param {Model} model @param {Listeners} listeners */
export function connect(model, listeners) {
  /** @type {Map<string, (reply: Data.Reply) => void>} */
  const awaited = new Map();
  let requests = 0;
  let hasCommitted = false;
  let commitTimer = 0;
  /** @type {number | null} The reader's last move, until the kernel has moved on from it. */
  let moved = null;
  /** @type {Data.RowFilter | null} */
  let clicked = null;
  let clickId = "";

  const newId = () => Math.random().toString(36).slice(2);

  /** A host throws if its kernel has gone. @param {() => void} send */
  function attempt(send) {
    try {
      send();
    } catch {
      setTimeout(listeners.gone);
    }
  }

  /** @param {Data.Request} request @returns {Promise<Data.Reply>} */
  function ask(request) {
    attempt(() => model.send(request));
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
    attempt(() => model.save_changes());
  }

  /** @param {Data.MoveRequest | Data.GoalRequest} request */
  async function change(request) {
    cancelCommit();
    moved = null;
    requests++;
    listeners.moved();
    const mayOvertake = hasCommitted;
    hasCommitted = false;
    await ask(request);
    // Jupyter holds a trait back while the kernel is busy, and it then lands after the request.
    if (mayOvertake && moved === null && requests === 1) await ask(request);
    requests--;
    listeners.settled();
  }

  /** @type {Kernel} */
  const kernel = {
    commit(threshold) {
      cancelCommit();
      moved = threshold;
      commitTimer = setTimeout(commitNow, COMMIT_DELAY_MS);
      listeners.moved();
    },
    request: (threshold) => change({ kind: "move", id: newId(), threshold }),
    pursue: (goal, threshold) => change({ kind: "goal", id: newId(), threshold, goal }),
    // Only the reader's own move goes along. To send back a threshold that came from Python
    // would undo any that Python has set since.
    async rows(where, page) {
      if (commitTimer) commitNow();
      const [id, isClick] = [newId(), where !== clicked];
      if (isClick) [clicked, clickId] = [where, id];
      const reply = await ask({
        kind: "rows",
        id,
        threshold: moved,
        where,
        page,
        is_click: isClick,
      });
      return reply.rows;
    },
    hasSelection: () => model.get("_click") === clickId,
  };

  /** @param {Data.Reply} reply */
  function hear(reply) {
    awaited.get(reply.id)?.(reply);
    awaited.delete(reply.id);
  }
  // The layout hears of it just after the model does.
  const checkKernel = () => setTimeout(() => hasKernel(model) || listeners.gone());
  /** @param {unknown} _session @param {string} status */
  const checkStatus = (_session, status) => ENDINGS.includes(status) && listeners.gone();
  const session = model.widget_manager?.context?.sessionContext;

  model.on("msg:custom", hear);
  model.on("comm_live_update", checkKernel);
  session?.statusChanged?.connect(checkStatus);
  session?.kernelChanged?.connect(listeners.gone);

  return {
    kernel,
    /** Have Python bring the saved page up to date, or else hand it over. @param {Data.SaveRequest["kind"]} kind */
    save: (kind) => ask({ kind, id: newId() }),
    /** Python's threshold; null while a move is on its way there, and so the model's is older. */
    threshold() {
      const threshold = commitTimer || requests ? null : model.get("threshold");
      if (!commitTimer && threshold !== moved) moved = null;
      return threshold;
    },
    close() {
      cancelCommit();
      awaited.clear();
      model.off("msg:custom", hear);
      model.off("comm_live_update", checkKernel);
      session?.statusChanged?.disconnect?.(checkStatus);
      session?.kernelChanged?.disconnect?.(listeners.gone);
    },
  };
}
