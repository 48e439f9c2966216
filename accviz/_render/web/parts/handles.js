// The two handles of a review zone, on one track. Neither can pass the other.

import { along, button, h } from "../dom.js";
import { numberBox, shareAlong, slider } from "./slider.js";

/** @import {Store} from "../store.js" */
/** @import {Handle} from "./slider.js" */

/**
 * Return one end of the zone, as something that a slider or a box can move.
 * @param {Store} store
 * @param {boolean} isHigh
 * @returns {Handle}
 */
function handle(store, isHigh) {
  /** @param {number} value @returns {[number, number]} */
  const zoneWith = (value) => (isHigh ? [store.threshold, value] : [value, store.upper]);
  /** @param {number} value */
  function fits(value) {
    const [low, high] = zoneWith(value);
    return low <= high;
  }
  const stops = () => [...store.knownThresholds.filter(fits), ...(isHigh ? [Infinity] : [])];
  const { host, endSlide, hold, release, rest, redraw } = store;
  return {
    ...{ host, endSlide, hold, release, rest, redraw },
    get thresholds() {
      return stops();
    },
    get threshold() {
      return isHigh ? store.upper : store.threshold;
    },
    get isApproximate() {
      return store.isApproximate;
    },
    show: (value) => store.show(...zoneWith(value)),
    slideTo: (value) => store.slideTo(...zoneWith(value)),
    refuses: (typed) => (fits(typed) ? "" : "The low threshold cannot be above the high one."),
    type(typed) {
      /** @param {number} stop */
      const distance = (stop) => (stop === typed ? 0 : Math.abs(stop - typed));
      const nearest = stops().reduce((a, b) => (distance(b) < distance(a) ? b : a));
      store.show(...zoneWith(nearest));
      store.sendZone(...zoneWith(typed));
    },
  };
}

/**
 * Return buttons that go back to the zone of the rule or the goal, and to the one that was sent.
 * @param {Store} store
 */
function waysBack(store) {
  const { bounds, home, is_rule: isRule } = /** @type {Data.SentZone} */ (store.chosen.zone);
  /** @param {string} name @param {Data.Bounds} zone */
  function wayBack(name, { low, high = Infinity }) {
    const go = () => store.show(low, high) && store.rest();
    const range = high === Infinity ? `${low} and up` : `${low} to ${high}`;
    const element = button("chip", go, `${name}, ${range}`);
    const update = () =>
      element.classList.toggle("active", store.threshold === low && store.upper === high);
    return { element, update };
  }
  const isHome = home?.low === bounds.low && home.high === bounds.high;
  return [
    home && wayBack(isRule ? "The rule" : "The goal’s zone", home),
    !store.host.kernel && !isHome && wayBack(store.hasPython ? "As saved" : "As sent", bounds),
  ].flatMap((way) => way || []);
}

/**
 * Return the track with its two handles, and the controls that go under the chart.
 * @param {Store} store
 * @param {Data.ThresholdChart["unit"]} unit
 * @param {() => Data.SliderAxis} currentAxis
 */
export function handles(store, unit, currentAxis) {
  const ends = ["low", "high"].map((side) => {
    const [end, name] = [handle(store, side === "high"), side === "high" ? "High" : "Low"];
    const [range, box] = [
      slider(end, `${name} threshold`, currentAxis),
      numberBox(end, `${name} threshold`, unit),
    ];
    range.element.className = side;
    range.element.dataset.test = `slider-${side}`;
    box.element.dataset.test = `threshold-${side}`;
    return { range, box, label: h("label", {}, name, box.element) };
  });
  const track = h("div", { class: "handles" }, ...ends.map(({ range }) => range.element));
  const ways = waysBack(store);
  const controls = h(
    "div",
    { class: "bounds" },
    ...ends.map(({ label }) => label),
    ...ways.map(({ element }) => element),
  );
  return {
    track,
    elements: [controls, ...ends.map(({ box }) => box.hint)],
    update() {
      const [low, high] = [store.threshold, store.upper].map((at) => shareAlong(currentAxis(), at));
      // Each input answers the pointer on its own side of the middle, where its handle is.
      track.style.cssText = `--low:${along(low)};--high:${along(high)};--middle:${(low + high) / 2}`;
      for (const control of [...ends.flatMap(({ range, box }) => [range, box]), ...ways])
        control.update();
    },
  };
}
