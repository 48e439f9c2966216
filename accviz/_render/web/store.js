// The page's one state: its data, the threshold on display, the goal, and what is selected.

import { unpack } from "./series.js";

/**
 * @typedef {object} Kernel What a notebook adds. No answer comes if the kernel has gone.
 * @property {(threshold: number) => void} commit
 * @property {(threshold: number) => void} request Moves to an exact threshold.
 * @property {(goal: Data.GoalArguments | null, threshold: number) => void} pursue Sets or clears the goal.
 * @property {(where: Data.RowFilter, page: number) => Promise<Data.RowsPage | null>} rows
 * @property {() => boolean} hasSelection Whether the report's selection is this page's last click.
 */
/**
 * @typedef {object} Host
 * @property {string} source
 * @property {string} version
 * @property {"file" | "snapshot" | "notebook"} place Only the last has a reader with Python.
 * @property {string} [variable] What the report is called there, if it has a name.
 * @property {Kernel} [kernel]
 */
/** @typedef {ReturnType<typeof createStore>} Store */
/** @typedef {"frame" | "chosen" | "rest" | "goal" | "select"} Happening */
/** @typedef {<T>(series: Data.Ref<T>) => T} Reader Gives any series at one threshold. */

/** @param {Data.PageData} data @param {Host} host */
export function createStore(data, host) {
  const { thresholds, static: content } = data.precomputed;
  const precomputed = unpack(data.precomputed.per_stop, []);
  const events = new EventTarget();
  let onRelease = data.on_release;
  let [atStops, atSpares] = unpackOnRelease();
  // The series on display, and the stop at which they are read.
  let [shown, stop] = [atStops, 0];
  /** @type {symbol | null} The pointer or key that has hold of a slider. */
  let holder = null;

  /** @param {Happening} happening */
  const announce = (happening) => events.dispatchEvent(new Event(happening));

  /** @typedef {import("./series.js").Series[]} AllSeries */
  /** @returns {[AllSeries, Map<number, AllSeries>]} */
  function unpackOnRelease() {
    const series = unpack(onRelease.per_stop, precomputed);
    const spares = new Map();
    for (const { threshold, per_stop } of onRelease.spares)
      spares.set(threshold, unpack(per_stop, [], series));
    return [series, spares];
  }

  /** The series that hold a threshold, and its stop in them. @param {number} threshold @returns {[AllSeries, number] | undefined} */
  function locate(threshold) {
    const found = thresholds.length ? thresholds.indexOf(threshold) : 0;
    const spare = atSpares.get(threshold);
    return found >= 0 ? [atStops, found] : spare && [spare, 0];
  }

  /** @param {number} wanted */
  function nearestStop(wanted) {
    const distances = thresholds.map((threshold) => Math.abs(threshold - wanted));
    return thresholds[distances.indexOf(Math.min(...distances))];
  }

  const store = {
    host,
    thresholds,
    content,
    hasPython: host.place === "notebook",
    variable: host.variable ?? "",
    /** How the page opened, which in a file is as it was sent. */
    opened: { threshold: data.threshold ?? Number.NaN, goal: onRelease.static.goal },
    threshold: data.threshold ?? Number.NaN,
    /** @type {"unanswered" | "unsaved" | undefined} With a kernel. */ trouble: undefined,
    /** Whether this drawing is one step of a drag, which another will soon replace. */
    isPassing: false,
    /** @type {number[]} The rows that the paged table shows. */ rowsInView: [],
    /** @type {Data.Selection | null} */ selection: null,
    /** @type {Data.SetGoal | undefined} */ goal: onRelease.static.goal,

    /** What Python chose where the slider was last let go. */
    get chosen() {
      return onRelease.static;
    },

    /** A series at the threshold on display. @template T @param {Data.Ref<T>} series */
    now: (series, row = 0) => /** @type {T} */ (shown[series - 1].at(stop, row)),

    /** Read the series at another threshold, if there are numbers for it. @param {number} threshold @returns {Reader | undefined} */
    at(threshold) {
      const found = locate(threshold);
      return found && ((series) => /** @type {any} */ (found[0][series - 1].at(found[1], 0)));
    },

    /** A series at all the stops, or a line's points. @template T @param {Data.Ref<T>} series */
    all: (series) => /** @type {T[]} */ (atStops[series - 1].all),

    /** @param {Data.Ref<number> | undefined} series @returns {number} */
    number: (series) => (series ? store.now(series) : Number.NaN),

    /** @param {string | Data.Ref<string>} words @returns {string} */
    words: (words = "") => (typeof words === "string" ? words : store.now(words)),

    /** Whether the reader has hold of a slider, which nothing else may then move. */
    get isHeld() {
      return holder !== null;
    },

    /** Whether a click can show rows. */
    get hasRows() {
      return Boolean(onRelease.static.examples || (host.kernel && content.heading.has_rows));
    },

    /** @param {Happening} happening @param {() => void} listener */
    on(happening, listener) {
      events.addEventListener(happening, listener);
    },

    redraw() {
      announce("frame");
    },

    /** Show a threshold, if there are numbers for it. @param {number} threshold */
    show(threshold) {
      const found = locate(threshold);
      if (!found) return false;
      [shown, stop] = found;
      store.threshold = threshold;
      store.redraw();
      return true;
    },

    /** Show a threshold that the pointer has moved a slider to. @param {number} threshold */
    slideTo(threshold) {
      store.isPassing = store.isHeld;
      store.show(threshold);
      store.isPassing = false;
    },

    /** Show a threshold, and rest there. @param {number | undefined} threshold */
    goTo(threshold) {
      if (threshold !== undefined && store.show(threshold)) store.rest();
    },

    /** Set a goal and go to the best stop for it, or clear it. A kernel then finds the exact threshold. @param {Data.SetGoal | undefined} goal */
    pursue(goal) {
      store.goal = goal;
      announce("goal");
      store.show(goal?.threshold ?? store.threshold);
      host.kernel?.pursue(goal?.arguments ?? null, store.threshold);
      announce("rest");
    },

    /** @param {symbol} hand */
    hold(hand) {
      if (holder) return;
      holder = hand;
      store.redraw();
    },

    /** Only what took hold can let go. @param {symbol} hand */
    release(hand) {
      if (holder !== hand) return;
      holder = null;
      store.redraw();
      store.rest();
    },

    /** The slider has come to rest, so the kernel should know. */
    rest() {
      host.kernel?.commit(store.threshold);
      announce("rest");
    },

    /** Go to the nearest stop now, and to the exact value if a kernel answers. @param {number} typed */
    type(typed) {
      store.show(atSpares.has(typed) ? typed : nearestStop(typed));
      host.kernel?.request(typed);
      announce("rest");
    },

    /** Take what Python has chosen for a threshold, and go there unless told not to. @param {Data.OnRelease} next @param {number | null} threshold */
    receive(next, threshold) {
      const before = store.threshold;
      // A goal that came from Python points into the series that came with it.
      const mustFollow = threshold !== null || store.goal === onRelease.static.goal;
      if (next !== onRelease) {
        onRelease = next;
        [atStops, atSpares] = unpackOnRelease();
        // What is built anew must read the new series, which may lack the last spare stop.
        if (!locate(before)) store.threshold = nearestStop(before);
        [shown, stop] = locate(store.threshold) ?? [atStops, 0];
        announce("chosen");
      }
      if (mustFollow && store.goal !== next.static.goal) {
        store.goal = next.static.goal;
        announce("goal");
      }
      if (threshold === null || store.isHeld || !store.show(threshold)) store.redraw();
      if (store.threshold !== before && threshold !== null) announce("rest");
    },

    /** @param {Data.Selection} selection */
    select(selection) {
      store.selection = selection;
      announce("select");
    },

    /** The data of a file that opens as the page now stands. @returns {Data.PageData} */
    asData() {
      const threshold = thresholds.length ? store.threshold : null;
      const on_release = { ...onRelease, static: { ...onRelease.static, goal: store.goal } };
      return { precomputed: data.precomputed, on_release, threshold };
    },
  };
  return store;
}
