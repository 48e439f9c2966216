// The page's one state: its data, the threshold on display, the goal, the slice, and what is selected.

import { unpack } from "./series.js";

/** @import {Page, Series} from "./series.js" */
/**
 * @typedef {object} Kernel What a notebook adds. No answer comes if the kernel has gone.
 * @property {(move: Data.Move, hasFigures: boolean) => Promise<string>} send Sends a move, and whether the page already has all its figures. Resolves to Python's reason for refusing it, or "".
 * @property {(action: (store: Store) => void) => void} afterAnswer Runs the action once the page shows Python's state.
 * @property {(where: Data.RowFilter, page: number) => Promise<Data.RowsPage | null>} rows
 * @property {() => boolean} hasSelection Whether the report's selection is this page's last click.
 */
/**
 * @typedef {object} Host
 * @property {string} source The program's own text.
 * @property {string} version
 * @property {"file" | "snapshot" | "notebook"} place Only in a notebook does the reader have Python.
 * @property {string} [variable] The name of the report's variable in the notebook, if any.
 * @property {Kernel} [kernel]
 * @property {{metric?: string}} [kept] The reader's choices, which outlast a widget's page if it is drawn again.
 */
/** @typedef {ReturnType<typeof createStore>} Store */
/** @typedef {"frame" | "chosen" | "rest" | "goal" | "select"} EventName */
/** @typedef {<T>(series: Data.Ref<T>) => T} Reader Returns the value of any series at one threshold. */

/** @param {Page} page @param {Host} host */
export function createStore(page, host) {
  const { thresholds, static: content } = page.precomputed;
  const precomputed = unpack(page.precomputed.per_stop, []);
  const events = new EventTarget();
  let { compressed, onRelease } = page;
  let [atStops, atSpares] = unpackOnRelease();
  // The series on display, and the stop at which they are read.
  let [shown, stop] = [atStops, 0];
  /** @type {symbol | null} The pointer or key that has hold of a slider. */
  let holder = null;
  /** Whether a slider has moved since it last came to rest. */
  let hasSlid = false;
  const [offeredSlices = []] = content.sections.flatMap(({ block }) =>
    block?.kind === "Slices" ? [block.slices] : [],
  );
  /** @type {Data.Sent} */
  const opened = {
    threshold: compressed.threshold,
    goal: ("goal" in compressed ? compressed.goal : onRelease.static.goal) ?? null,
    share: compressed.share,
  };

  /** @param {EventName} eventName */
  const announce = (eventName) => events.dispatchEvent(new Event(eventName));

  /** @typedef {Series[]} AllSeries */
  /** @returns {[AllSeries, Map<number, AllSeries>]} */
  function unpackOnRelease() {
    const series = unpack(onRelease.per_stop, precomputed);
    const spares = new Map();
    for (const { threshold, per_stop } of onRelease.spares)
      spares.set(threshold, unpack(per_stop, [], series));
    return [series, spares];
  }

  /**
   * Return the series that have values at a threshold, and its stop in them.
   * @param {number} threshold
   * @returns {[AllSeries, number] | undefined}
   */
  function locate(threshold) {
    // A spare comes first: at a goal's threshold, its intervals allow for the choice.
    const spare = atSpares.get(threshold);
    if (spare) return [spare, 0];
    const index = thresholds.length ? thresholds.indexOf(threshold) : 0;
    return index >= 0 ? [atStops, index] : undefined;
  }

  /**
   * Return a zone's high threshold: the one in a download, or else Python's.
   * @returns {number}
   */
  function upperAsSent() {
    const { zone } = onRelease.static;
    if (!zone) return Number.NaN;
    return ("upper" in compressed ? compressed.upper : zone.bounds.high) ?? Infinity;
  }

  /** @param {number} wanted */
  function nearestStop(wanted) {
    const distances = thresholds.map((threshold) => Math.abs(threshold - wanted));
    return thresholds[distances.indexOf(Math.min(...distances))];
  }

  /**
   * Tell Python and the rest of the page of a move.
   * @param {Data.Move} move
   * @param {boolean} hasFigures
   */
  function sendMove(move, hasFigures) {
    if (host.kernel && !hasFigures) store.isApproximate = true;
    if (move.kind !== "share") store.typedThreshold = undefined;
    if (host.kernel && !hasFigures && move.kind === "threshold")
      store.typedThreshold = move.threshold;
    store.refusal = "";
    host.kernel?.send(move, hasFigures).then((refusal) => {
      store.refusal = refusal;
      if (refusal) store.redraw();
    });
    if (host.kernel) store.redraw();
    announce("rest");
  }

  const store = {
    host,
    thresholds,
    content,
    hasPython: host.place === "notebook",
    variable: host.variable ?? "",
    opened,
    /** The state in which Python exported the file. It differs from `opened` only in a download. */
    sent: compressed.sent ?? opened,
    /** The last cost goal that the reader of a file has set. */
    lastPrices: compressed.last_prices ?? null,
    threshold: compressed.threshold ?? Number.NaN,
    /** The high threshold of a review zone, whose low one is `threshold`. NaN in a report. */
    upper: upperAsSent(),
    share: compressed.share,
    /** Whether the page shows only the nearest figures to a typed value, until Python sends its own. */
    isApproximate: false,
    /** @type {number | undefined} The typed threshold that Python has yet to answer. */
    typedThreshold: undefined,
    /** @type {"unanswered" | "unsaved" | undefined} What is out of step with the kernel. */
    trouble: undefined,
    /** Why Python did not make the last move. */
    refusal: "",
    /** Whether this drawing is one step of a drag, which another will soon replace. */
    isPassing: false,
    /** @type {number[]} The rows that the paged table shows. */
    rowsInView: [],
    /** @type {Data.Selection | null} */ selection: null,
    /** @type {Data.SetGoal | undefined} */ goal: opened.goal ?? undefined,

    /** What Python chose where the slider was last let go. */
    get chosen() {
      return onRelease.static;
    },

    /** The low-confidence slices, from the smallest: those on offer, and any that was typed. */
    get slices() {
      const typed = onRelease.static.typed_slice;
      return typed ? [...offeredSlices, typed].sort((a, b) => a.share - b.share) : offeredSlices;
    },

    /**
     * The low-confidence slice that is chosen.
     * @returns {Data.Slice | undefined}
     */
    get slice() {
      return store.slices.find(({ share }) => share === store.share);
    },

    /** Every threshold that there are numbers for, in rising order: the stops and the spare ones. */
    get knownThresholds() {
      return [...new Set([...thresholds, ...atSpares.keys()])].sort((a, b) => a - b);
    },

    /**
     * Return a series' value at the threshold on display.
     * @template T
     * @param {Data.Ref<T>} series
     */
    now: (series, row = 0) => /** @type {T} */ (shown[series - 1].at(stop, row)),

    /**
     * Return a reader of the series at another threshold, if there are numbers for it.
     * @param {number} threshold
     * @returns {Reader | undefined}
     */
    at(threshold) {
      const located = locate(threshold);
      return located && ((series) => /** @type {any} */ (located[0][series - 1].at(located[1], 0)));
    },

    /**
     * Return a series' value at a zone's high threshold. The last stop flags no row either.
     * @param {Data.Ref<number>} series
     * @returns {number}
     */
    atUpper: (series) =>
      /** @type {Reader} */ (store.at(store.upper) ?? store.at(Number(thresholds.at(-1))))(series),

    /**
     * Return a series' values at all the stops, or a curve's coordinates.
     * @template T
     * @param {Data.Ref<T>} series
     */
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
      const { examples, row_lists: lists } = onRelease.static;
      return Boolean(examples || lists || (host.kernel && content.heading.has_rows));
    },

    /** @param {EventName} eventName @param {() => void} listener */
    on(eventName, listener) {
      events.addEventListener(eventName, listener);
    },

    redraw() {
      announce("frame");
    },

    /**
     * Show a threshold if there are numbers for it, and return whether there are.
     * @param {number} threshold
     * @param {number} [upper] The high threshold of a zone.
     */
    show(threshold, upper) {
      const located = locate(threshold);
      if (!located) return false;
      [shown, stop] = located;
      store.threshold = threshold;
      store.upper = upper ?? store.upper;
      store.redraw();
      return true;
    },

    /**
     * Show a threshold that the pointer has moved a slider to.
     * @param {number} threshold
     * @param {number} [upper]
     */
    slideTo(threshold, upper) {
      hasSlid = true;
      store.isPassing = store.isHeld;
      store.show(threshold, upper);
      store.isPassing = false;
    },

    /** Finish a move that a screen reader made, which has no release of a pointer to end it. */
    endSlide() {
      if (hasSlid && !store.isHeld) store.rest();
    },

    /**
     * Show a threshold, and tell any kernel of it.
     * @param {number | undefined} threshold
     */
    goTo(threshold) {
      if (threshold !== undefined && store.show(threshold)) store.rest();
    },

    /**
     * Set a goal and go to the best stop for it, or clear it. A kernel then finds the exact
     * threshold.
     * @param {Data.SetGoal | undefined} goal
     */
    pursue(goal) {
      store.goal = goal;
      if (goal?.arguments.cost) store.lastPrices = goal;
      announce("goal");
      store.show(goal?.threshold ?? store.threshold);
      sendMove({ kind: "goal", goal: goal?.arguments ?? null }, false);
    },

    /**
     * Choose the size of the low-confidence slice. Only a kernel can count a new one.
     * @param {number} share
     */
    chooseShare(share) {
      if (store.slices.some((slice) => slice.share === share)) store.share = share;
      store.redraw();
      sendMove(
        { kind: "share", share },
        offeredSlices.some((slice) => slice.share === share),
      );
    },

    /**
     * Start a drag by a pointer or a key, unless one is under way.
     * @param {symbol} holderId
     */
    hold(holderId) {
      if (holder) return;
      holder = holderId;
      store.redraw();
    },

    /**
     * End a drag, if this pointer or key started it.
     * @param {symbol} holderId
     */
    release(holderId) {
      if (holder !== holderId) return;
      holder = null;
      store.redraw();
      store.rest();
    },

    /** The slider has come to rest, so the kernel should know. */
    rest() {
      hasSlid = false;
      const { threshold, upper } = store;
      if (store.chosen.zone) store.sendZone(threshold, upper);
      else sendMove({ kind: "threshold", threshold }, thresholds.includes(threshold));
    },

    /**
     * Tell any kernel of a zone. Only it can give the intervals that rest on both thresholds.
     * @param {number} low
     * @param {number} high
     */
    sendZone(low, high) {
      sendMove({ kind: "zone", low, high: Number.isFinite(high) ? high : null }, false);
    },

    /**
     * Go to the nearest stop now, and to the exact value if a kernel answers.
     * @param {number} typed
     */
    type(typed) {
      store.show(atSpares.has(typed) ? typed : nearestStop(typed));
      sendMove({ kind: "threshold", threshold: typed }, thresholds.includes(typed));
    },

    /**
     * Take Python's state, and what it has chosen there.
     * @param {Page} next
     */
    receive(next) {
      const before = String([store.threshold, store.share]);
      const isNewData = next.onRelease !== onRelease;
      const isNewGoal = next.onRelease.static.goal !== store.goal;
      ({ compressed, onRelease } = next);
      if (isNewData) [atStops, atSpares] = unpackOnRelease();
      // In a burst of moves, a user's callback can set a threshold whose figures come later.
      const wanted = compressed.threshold ?? Number.NaN;
      store.threshold = locate(wanted) ? wanted : nearestStop(wanted);
      [shown, stop] = locate(store.threshold) ?? [atStops, 0];
      store.upper = upperAsSent();
      [store.goal, store.share] = [onRelease.static.goal, compressed.share];
      [store.isApproximate, store.typedThreshold] = [false, undefined];
      if (isNewData) announce("chosen");
      if (isNewGoal) announce("goal");
      store.redraw();
      if (String([store.threshold, store.share]) !== before) announce("rest");
    },

    /** @param {Data.Selection} selection */
    select(selection) {
      store.selection = selection;
      announce("select");
    },

    /**
     * Return a page that opens in the current state.
     * @returns {Page}
     */
    currentPage() {
      const { precomputed, on_release } = compressed;
      const threshold = thresholds.length ? store.threshold : null;
      const now = {
        ...(store.chosen.zone && { upper: Number.isFinite(store.upper) ? store.upper : null }),
        precomputed,
        on_release,
        goal: store.goal ?? null,
        share: store.share,
        threshold,
      };
      const history = host.kernel ? {} : { sent: store.sent, last_prices: store.lastPrices };
      return { compressed: { ...history, ...now }, precomputed: page.precomputed, onRelease };
    },
  };
  return store;
}
