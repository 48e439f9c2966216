// The low-confidence slices. A click chooses one, and with a kernel any share can be typed.

import { button, h, setAttribute, setText, titled } from "../dom.js";
import { messageView } from "../parts/message.js";
import { percentScale } from "../parts/plot.js";
import { shareBox } from "../parts/share.js";
import { dotRow, scaleRow } from "./intervals.js";

/** @import {View} from "../dom.js" */
/** @import {Store} from "../store.js" */

/** @param {Data.Section} section @param {Store} store @returns {View} */
export function slices(section, store) {
  const { ticks, share: along } = percentScale([0]);
  const box = store.host.kernel && shareBox(store);
  const scale = scaleRow(ticks, box?.element);
  const [chart, words] = [
    h("div", { class: "dots slices", "data-test": "slices" }, scale),
    h("div"),
  ];

  /** @param {Data.Slice} slice */
  function sliceView(slice) {
    const [name, restName] = [button("link", () => store.chooseShare(slice.share)), h("span")];
    const [leastSure, rest] = [
      dotRow(slice.accuracy, along, store, name),
      dotRow(slice.rest, along, store, restName),
    ];
    const messages = slice.messages.map((message) => messageView(message, store));
    return {
      element: leastSure.element,
      /** Put in what only the chosen slice shows. Return the row to remove when another is chosen. */
      choose() {
        scale.before(rest.element);
        words.replaceChildren(...messages.flatMap(({ elements }) => elements));
        return rest.element;
      },
      /** @param {boolean} isChosen */
      update(isChosen) {
        setText(name, `${slice.accuracy.title} ${store.now(slice.size)}`);
        setAttribute(name, "aria-pressed", String(isChosen));
        setAttribute(leastSure.figure, "data-test", isChosen ? "low-confidence-accuracy" : "");
        leastSure.element.classList.toggle("lit", isChosen);
        leastSure.update();
        if (!isChosen) return;
        setText(restName, `${slice.rest.title} ${store.now(slice.rest_size)}`);
        rest.element.hidden = !store.now(slice.rest_size);
        for (const view of [rest, ...messages]) view.update();
      },
    };
  }

  /** @type {Map<Data.Slice, ReturnType<typeof sliceView>>} */
  const views = new Map();
  /** @type {{slice?: Data.Slice, restRow?: HTMLElement}} */
  let chosen = {};
  /** A typed slice comes and goes with Python's data. The others stay, as one may have the focus. */
  function placeRows() {
    const { slices: all } = store;
    for (const [slice, { element }] of views)
      if (!all.includes(slice) && views.delete(slice)) element.remove();
    let next = chosen.restRow ?? scale;
    for (const slice of all.toReversed()) {
      const view = views.get(slice) ?? sliceView(slice);
      if (!views.has(slice)) next.before(view.element);
      views.set(slice, view);
      next = view.element;
    }
  }
  store.on("chosen", placeRows);
  placeRows();

  return {
    elements: [titled(section, chart, box?.hint, words)],
    update() {
      const { slice: current, slices: all } = store;
      box?.update();
      if (current && current !== chosen.slice) {
        chosen.restRow?.remove();
        chosen = { slice: current, restRow: views.get(current)?.choose() };
      }
      // Of slices that hold the same rows, the chosen one shows, or else the largest.
      const inOrder = current ? [...all, current] : all;
      const shown = new Map(inOrder.map((slice) => [store.now(slice.size), slice]));
      for (const [slice, view] of views) {
        view.update(slice === current);
        view.element.hidden = shown.get(store.now(slice.size)) !== slice;
      }
    },
  };
}
