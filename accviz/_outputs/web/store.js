// The page's one state: its data, the threshold on display, and what is selected.

import { frameAt, unpack } from "./series.js";

/** @import {ByPanel, Current, Host, PageData, Query} from "./types.js" */
/** @typedef {ReturnType<typeof createStore>} Store */
/** @typedef {"frame" | "current" | "rest" | "steer" | "select"} Happening */

/** @param {PageData} data @param {Host} host */
export function createStore(data, host) {
  const { thresholds } = data.lasting;
  const lastingTrack = unpack(data.lasting.track);
  const events = new EventTarget();
  /** @type {ByPanel | null} */
  let spareTrack = null;
  /** @type {symbol | null} The pointer or key that has hold of a slider. */
  let holder = null;

  /** @param {Happening} happening */
  const announce = (happening) => events.dispatchEvent(new Event(happening));

  const store = {
    host,
    thresholds,
    current: data.current,
    /** @type {ByPanel} */ fixed: {},
    /** @type {ByPanel} Each series at all the stops. */ track: {},
    /** @type {ByPanel} Each series at the threshold on display. */ frame: {},
    threshold: data.threshold ?? Number.NaN,
    /** @type {number[]} The classes that the class table shows. */ classesInView: [],
    /** @type {{query: Query, title: string} | null} */ selection: null,

    /** Whether the reader has hold of a slider, which nothing else may then move. */
    get isHeld() {
      return holder !== null;
    },

    /** Whether a click can show rows. */
    get hasRows() {
      return Boolean(store.fixed.examples || (host.kernel && store.fixed.header.hasRows));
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
      const stop = thresholds.length ? thresholds.indexOf(threshold) : 0;
      if (stop >= 0) store.frame = frameAt(store.track, stop);
      else if (store.current.spare?.threshold === threshold) store.frame = frameAt(spareTrack, 0);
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
      store.steer(typed === store.current.spare?.threshold ? typed : nearest);
      host.kernel?.request(typed);
      announce("rest");
    },

    /** Take what Python has chosen for a threshold, and go there unless told not to. @param {Current} current @param {number | null} threshold */
    receive(current, threshold) {
      if (current !== store.current) {
        take(current);
        announce("current");
      }
      const before = store.threshold;
      if (threshold === null || store.isHeld || !store.show(threshold)) store.show(before);
      if (store.threshold !== before && threshold !== null) announce("rest");
    },

    /** @param {Query} query @param {string} title */
    select(query, title) {
      store.selection = { query, title };
      announce("select");
    },

    /** The data of a file that opens as the page now stands. @returns {PageData} */
    asData() {
      const threshold = thresholds.length ? store.threshold : null;
      return { lasting: data.lasting, current: store.current, threshold };
    },
  };

  /** @param {Current} current */
  function take(current) {
    store.current = current;
    store.fixed = { ...data.lasting.fixed, ...current.fixed };
    store.track = { ...lastingTrack, ...unpack(current.track) };
    spareTrack = unpack(current.spare?.track ?? null);
  }

  take(data.current);
  return store;
}
