// The page's one state: its data, the threshold on display, the goal, the slice, and what is selected.

import { unpack } from "./series.js";

/**
 * @typedef {object} Kernel What a notebook adds. No answer comes if the kernel has gone.
 * @property {(move: Data.Move, hasFigures: boolean) => Promise<string>} send Says too whether the page already shows the move in full. Gives any reason for which Python refused it.
 * @property {(action: (store: Store) => void) => void} afterAnswer Runs once the page is where Python is.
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
  /** Whether a slider has moved since it last came to rest. */
  let hasSlid = false;
  const [offeredSlices = []] = content.sections.flatMap(({ block }) =>
    block?.kind === "Slices" ? [block.slices] : [],
  );
  /** @type {Data.Sent} */
  const opened = {
    threshold: data.threshold,
    goal: onRelease.static.goal ?? null,
    share: data.share,
  };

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

  /** Tell Python and the rest of the page of a move. @param {Data.Move} move @param {boolean} hasFigures */
  function report(move, hasFigures) {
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
    /** How the file left Python. It opens so too, unless it is a reader's download. */
    sent: data.sent ?? opened,
    /** The last cost goal that the reader of a file has set. */
    lastPrices: data.last_prices ?? null,
    threshold: data.threshold ?? Number.NaN,
    share: data.share,
    /** Whether the page stands in for something typed, until Python sends the figures for it. */
    isApproximate: false,
    /** @type {number | undefined} That something, if it is a threshold. */
    typedThreshold: undefined,
    /** @type {"unanswered" | "unsaved" | undefined} With a kernel. */ trouble: undefined,
    /** Why Python did not make the last move. */
    refusal: "",
    /** Whether this drawing is one step of a drag, which another will soon replace. */
    isPassing: false,
    /** @type {number[]} The rows that the paged table shows. */ rowsInView: [],
    /** @type {Data.Selection | null} */ selection: null,
    /** @type {Data.SetGoal | undefined} */ goal: onRelease.static.goal,

    /** What Python chose where the slider was last let go. */
    get chosen() {
      return onRelease.static;
    },

    /** The low-confidence slices, from the smallest: those on offer, and any that was typed. */
    get slices() {
      const typed = onRelease.static.typed_slice;
      return typed ? [...offeredSlices, typed].sort((a, b) => a.share - b.share) : offeredSlices;
    },

    /** The one that is chosen. @returns {Data.Slice | undefined} */
    get slice() {
      return store.slices.find(({ share }) => share === store.share);
    },

    /** Every threshold that there are numbers for, in rising order: the stops and the spare ones. */
    get knownThresholds() {
      return [...thresholds, ...atSpares.keys()].sort((a, b) => a - b);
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
      hasSlid = true;
      store.isPassing = store.isHeld;
      store.show(threshold);
      store.isPassing = false;
    },

    /** A slider has been let go. A pointer has said so already, but a screen reader has not. */
    endSlide() {
      if (hasSlid && !store.isHeld) store.rest();
    },

    /** Show a threshold, and rest there. @param {number | undefined} threshold */
    goTo(threshold) {
      if (threshold !== undefined && store.show(threshold)) store.rest();
    },

    /** Set a goal and go to the best stop for it, or clear it. A kernel then finds the exact threshold. @param {Data.SetGoal | undefined} goal */
    pursue(goal) {
      store.goal = goal;
      if (goal?.arguments.cost) store.lastPrices = goal;
      announce("goal");
      store.show(goal?.threshold ?? store.threshold);
      report({ kind: "goal", goal: goal?.arguments ?? null }, false);
    },

    /** Choose the size of the low-confidence slice. Only a kernel can count a new one. @param {number} share */
    chooseShare(share) {
      if (store.slices.some((slice) => slice.share === share)) store.share = share;
      store.redraw();
      report(
        { kind: "share", share },
        offeredSlices.some((slice) => slice.share === share),
      );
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
      hasSlid = false;
      const { threshold } = store;
      report({ kind: "threshold", threshold }, thresholds.includes(threshold));
    },

    /** Go to the nearest stop now, and to the exact value if a kernel answers. @param {number} typed */
    type(typed) {
      store.show(atSpares.has(typed) ? typed : nearestStop(typed));
      report({ kind: "threshold", threshold: typed }, thresholds.includes(typed));
    },

    /** Take Python's state, and what it has chosen there. @param {Data.PageData} next */
    receive(next) {
      const before = String([store.threshold, store.share]);
      const isNewData = next.on_release !== onRelease;
      const isNewGoal = next.on_release.static.goal !== store.goal;
      onRelease = next.on_release;
      if (isNewData) [atStops, atSpares] = unpackOnRelease();
      // In a burst of moves, a user's callback can set a threshold whose figures come later.
      const wanted = next.threshold ?? Number.NaN;
      store.threshold = locate(wanted) ? wanted : nearestStop(wanted);
      [shown, stop] = locate(store.threshold) ?? [atStops, 0];
      [store.goal, store.share] = [onRelease.static.goal, next.share];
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

    /** The data of a file that opens as the page now stands. @returns {Data.PageData} */
    asData() {
      const threshold = thresholds.length ? store.threshold : null;
      const on_release = { ...onRelease, static: { ...onRelease.static, goal: store.goal } };
      const now = { precomputed: data.precomputed, on_release, share: store.share, threshold };
      return host.kernel ? now : { sent: store.sent, last_prices: store.lastPrices, ...now };
    },
  };
  return store;
}
