// The verdict in words, and the other findings folded under it.

import { h, holdHeight, setText } from "../dom.js";
import { counted } from "../format.js";

/** @import {View} from "../dom.js" */
/** @import {Store} from "../store.js" */
/** @import {Remark} from "../series.js" */

/** @type {Record<string, string>} A sign as well as a colour. */
const SIGNS = { warning: "!", note: "i", sound: "✓" };

function remarkView() {
  const [badge, bold, rest] = [h("span", { class: "badge", role: "img" }), h("strong"), h("span")];
  return {
    badge,
    paragraph: h("p", {}, bold, " ", rest),
    /** Gives the severity. @param {Remark} remark */
    set({ severity, headline, detail }) {
      setText(badge, SIGNS[severity]);
      badge.ariaLabel = severity;
      setText(bold, headline);
      setText(rest, detail);
      return severity;
    },
  };
}

/** @param {Remark | null} remark */
const lengthOf = (remark) => (remark ? remark.headline.length + remark.detail.length : 0);

/** @param {Store} store @returns {View} */
export function verdict(store) {
  const main = remarkView();
  main.paragraph.dataset.test = "verdict";
  // Room for the longest verdict keeps the slider from moving under the pointer.
  const longest = store
    .all(store.content.verdict)
    .reduce((a, b) => (lengthOf(b) > lengthOf(a) ? b : a));
  const room = h(
    "p",
    { class: "room", "aria-hidden": "true" },
    h("strong", { "data-text": `${longest?.headline} ` }),
    h("span", { "data-text": longest?.detail }),
  );
  const [count, list] = [h("summary"), h("ul")];
  const details = h("details", {}, count, list);
  const words = h(
    "div",
    { class: "words" },
    h("div", {}, main.paragraph, details),
    store.thresholds.length > 0 && room,
  );
  const box = h("div", {}, main.badge, words);
  /** @type {{item: HTMLElement, view: ReturnType<typeof remarkView>}[]} */
  const items = [];

  /** @param {Remark[]} remarks */
  function listFindings(remarks) {
    while (items.length < remarks.length) {
      const view = remarkView();
      items.push({ item: list.appendChild(h("li", {}, view.badge, view.paragraph)), view });
    }
    for (const [i, { item, view }] of items.entries()) {
      item.hidden = i >= remarks.length;
      if (!item.hidden) item.className = view.set(remarks[i]);
    }
  }

  return {
    elements: [box],
    update() {
      holdHeight(box, store.isHeld);
      const said = store.now(store.content.verdict);
      if (said) box.className = `verdict ${main.set(said)}`;
      const findings = Object.values({ ...store.content.findings, ...store.chosen.findings });
      const remarks = findings.flatMap((finding) => store.now(finding) ?? []);
      const warnings = remarks.filter((remark) => remark.severity === "warning");
      const notes = remarks.filter((remark) => !warnings.includes(remark));

      listFindings([...warnings, ...notes]);
      const kinds = [
        warnings.length && counted(warnings.length, "more warning"),
        notes.length && counted(notes.length, "more note"),
      ];
      setText(count, kinds.filter(Boolean).join(", ") || "No other findings");
      details.classList.toggle("empty", !remarks.length);
      details.hidden = !remarks.length && !store.thresholds.length;
    },
  };
}
