// The page's one state: its data, the threshold on display, and what is selected.

import { unpack } from "./series.js";

/**
 * @typedef {object} Kernel What a notebook adds. No answer comes if the kernel has gone.
 * @property {(threshold: number) => void} commit
 * @property {(threshold: number, goal?: Data.MoveRequest["goal"]) => void} request Moves to an exact threshold.
 * @property {(where: Data.RowFilter, page: number) => Promise<Data.RowsPage | null>} rows
 */
/** @typedef {{source: string, version: string, kernel?: Kernel}} Host */
/** @typedef {ReturnType<typeof createStore>} Store */
/** @typedef {"frame" | "chosen" | "rest" | "steer" | "select"} Happening */

/** @param {Data.PageData} data @param {Host} host */
export function createStore(data, host) {
  const { thresholds, static: content } = data.precomputed;
  const precomputed = unpack(data.precomputed.per_stop, []);
  const events = new EventTarget();
  let onRelease = data.on_release;
  let [atStops, atSpare] = unpackOnRelease();
  // The series on display, and the stop at which they are read.
  let [shown, stop] = [atStops, 0];
  /** @type {symbol | null} The pointer or key that has hold of a slider. */
  let holder = null;

  /** @param {Happening} happening */
  const announce = (happening) => events.dispatchEvent(new Event(happening));

  function unpackOnRelease() {
    const series = unpack(onRelease.per_stop, precomputed);
    return [series, unpack(onRelease.spare?.per_stop ?? [], [], series)];
  }

  const store = {
    host,
    thresholds,
    content,
    threshold: data.threshold ?? Number.NaN,
    /** @type {number[]} The rows that the paged table shows. */ rowsInView: [],
    /** @type {Data.Selection | null} */ selection: null,

    /** What Python chose where the slider was last let go. */
    get chosen() {
      return onRelease.static;
    },

    /** A series at the threshold on display. @template T @param {Data.Ref<T>} series */
    now: (series, row = 0) => /** @type {T} */ (shown[series - 1].at(stop, row)),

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
      const found = thresholds.length ? thresholds.indexOf(threshold) : 0;
      if (found >= 0) [shown, stop] = [atStops, found];
      else if (onRelease.spare?.threshold === threshold) [shown, stop] = [atSpare, 0];
      else return false;
      store.threshold = threshold;
      store.redraw();
      return true;
    },

    /** Move to a stop at the reader's own bidding, which ends any goal. @param {number} threshold */
    steer(threshold) {
      announce("steer");
      store.show(threshold);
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
      const distances = thresholds.map((threshold) => Math.abs(threshold - typed));
      const nearest = thresholds[distances.indexOf(Math.min(...distances))];
      store.steer(typed === onRelease.spare?.threshold ? typed : nearest);
      host.kernel?.request(typed);
      announce("rest");
    },

    /** Take what Python has chosen for a threshold, and go there unless told not to. @param {Data.OnRelease} next @param {number | null} threshold */
    receive(next, threshold) {
      const before = store.threshold;
      if (next !== onRelease) {
        onRelease = next;
        [atStops, atSpare] = unpackOnRelease();
        announce("chosen");
      }
      if (threshold === null || store.isHeld || !store.show(threshold)) store.show(before);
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
      return { precomputed: data.precomputed, on_release: onRelease, threshold };
    },
  };
  return store;
}
