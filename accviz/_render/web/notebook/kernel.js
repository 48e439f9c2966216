// Talk to Python through an anywidget model, and notice when nobody is there.
//
// Every move is sent at once, as a request, so Python makes them in the reader's order. The page
// follows Python again once the last of them is answered.

/** @import {Kernel, Store} from "../store.js" */
/** @import {LabContext} from "./saved.js" */

/**
 * @typedef {object} Model
 * @property {<Name extends keyof Traits>(name: Name) => Traits[Name]} get
 * @property {(request: Data.Request) => void} send
 * @property {Listen} on
 * @property {Listen} off
 * @property {{context?: Partial<LabContext>}} [widget_manager]
 */
/** @typedef {Data.Traits & {layout?: {comm_live?: boolean}}} Traits */
/** @typedef {`change:${keyof Data.Traits}` | "msg:custom" | "comm_live_update"} ModelEvent */
/** @typedef {(event: ModelEvent, listener: (reply: Data.Reply) => void) => void} Listen */
/** @typedef {(store: Store) => void} Action */

/**
 * @typedef {object} Listeners
 * @property {() => void} moved The reader has changed the threshold, the goal or the share.
 * @property {() => void} settled Python has answered the last such change.
 * @property {() => void} gone The kernel has restarted or stopped.
 */

const ENDINGS = ["restarting", "autorestarting", "terminating", "dead"];

/**
 * Return whether a kernel is connected. anywidget's model hides that, but the model of its layout
 * shows it.
 * @param {Model} model
 */
export const hasKernel = (model) => model.get("layout")?.comm_live !== false;

/** @param {Model} model @param {Listeners} listeners */
export function connect(model, listeners) {
  /** @type {Map<string, (reply: Data.Reply) => void>} */
  const awaited = new Map();
  /** The id of the reader's last move, until it is answered. */
  let unanswered = "";
  /** @type {Action[]} */
  const waiting = [];
  /** @type {Data.RowFilter | null} */
  let clicked = null;
  let clickId = "";

  const newId = () => Math.random().toString(36).slice(2);

  /** @param {Data.Request} request @returns {Promise<Data.Reply>} */
  function ask(request) {
    try {
      model.send(request);
    } catch {
      setTimeout(listeners.gone); // a host throws if its kernel has gone
    }
    return new Promise((resolve) => awaited.set(request.id, resolve));
  }

  /** @type {Kernel} */
  const kernel = {
    async send(move, hasFigures) {
      const [id, isInBurst] = [newId(), hasFigures && Boolean(unanswered)];
      unanswered = id;
      listeners.moved();
      const { refusal } = await ask({ kind: "move", id, move, is_in_burst: isInBurst });
      if (unanswered !== id) return "";
      unanswered = "";
      listeners.settled();
      return refusal;
    },
    afterAnswer: (action) => waiting.push(action),
    async rows(where, page) {
      const [id, isClick] = [newId(), where !== clicked];
      if (isClick) [clicked, clickId] = [where, id];
      return (await ask({ kind: "rows", id, where, page, is_click: isClick })).rows;
    },
    hasSelection: () => model.get("_click") === clickId,
  };

  /** @param {Data.Reply} reply */
  function onReply(reply) {
    awaited.get(reply.id)?.(reply);
    awaited.delete(reply.id);
  }
  // The layout hears of it just after the model does.
  const checkKernel = () => setTimeout(() => hasKernel(model) || listeners.gone());
  /** @param {unknown} _session @param {string} status */
  const checkStatus = (_session, status) => ENDINGS.includes(status) && listeners.gone();
  const session = model.widget_manager?.context?.sessionContext;

  model.on("msg:custom", onReply);
  model.on("comm_live_update", checkKernel);
  session?.statusChanged?.connect(checkStatus);
  session?.kernelChanged?.connect(listeners.gone);

  return {
    kernel,
    /**
     * Have Python bring the saved page up to date, or else hand it over.
     * @param {Data.SaveRequest["kind"]} kind
     */
    save: (kind) => ask({ kind, id: newId() }),
    /** Whether the model is older than the page, since a move is still on its way. */
    isBehind: () => Boolean(unanswered),
    /** Return the actions that wait for the page to show Python's state, and forget them. */
    takeWaiting: () => waiting.splice(0),
    close() {
      awaited.clear();
      model.off("msg:custom", onReply);
      model.off("comm_live_update", checkKernel);
      session?.statusChanged?.disconnect?.(checkStatus);
      session?.kernelChanged?.disconnect?.(listeners.gone);
    },
  };
}
