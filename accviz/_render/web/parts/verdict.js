// The verdict in words, and the other findings folded under it.

import { button, h, holdHeight, setText } from "../dom.js";
import { counted } from "../format.js";
import { judgeGoal } from "../goal.js";
import { remarksNow } from "../remarks.js";
import { inUsersNames } from "./message.js";

/** @import {View} from "../dom.js" */
/** @import {Store} from "../store.js" */
/** @import {Remark} from "../series.js" */

/** @type {Record<string, string>} A sign as well as a colour. */
const SIGNS = { warning: "!", note: "i", good: "✓" };

// Advice names the threshold that it is for in these words.
const ADVISED = /^(.*?: at )(-?\d[\d.e+-]*)(.*)$/;

/**
 * Return the texts after the headline: the evidence, and the advice split as [before, threshold,
 * after].
 * @param {Remark} remark
 * @param {Store} store
 */
function restOf({ detail, advice = "", how = "" }, store) {
  const inPython = inUsersNames(how, store);
  const [, before = advice, threshold = "", after = ""] = ADVISED.exec(advice) ?? [];
  const ending = store.hasPython && how ? ` ${inPython}` : "";
  return [detail && before ? `${detail} ` : detail, before, threshold, after + ending];
}

/**
 * Return whether a remark's evidence is folded away. Advice to move the slider brings its own
 * figures, so the evidence before it can wait for a click. Only with two classes: among many, the
 * evidence may be the one warning about a few of them.
 * @param {Remark} remark
 * @param {Store} store
 */
const foldsEvidence = ({ detail, advice = "" }, store) =>
  Boolean(detail && store.content.goals?.positive) && ADVISED.test(advice);

/** @param {Store} store */
function remarkView(store) {
  const [badge, bold] = [h("span", { class: "badge", role: "img" }), h("strong")];
  function follow() {
    // That ends the advice and hides its link, so the focus goes on to the slider.
    const slider = advised.closest(".report")?.querySelector('.chart > [type="range"]');
    if (slider instanceof HTMLElement) slider.focus({ preventScroll: true });
    store.goTo(Number(advised.textContent));
  }
  const advised = button("link", follow);
  advised.title = "Go to this threshold";
  const rest = [h("span", { class: "evidence" }), h("span"), advised, h("span")];
  return {
    badge,
    paragraph: h("p", {}, bold, " ", ...rest),
    /**
     * Show a remark, and return its severity.
     * @param {Remark} remark
     */
    set(remark) {
      const { severity, headline } = remark;
      setText(badge, SIGNS[severity]);
      badge.ariaLabel = severity;
      setText(bold, headline);
      for (const [i, text] of restOf(remark, store).entries()) setText(rest[i], text);
      advised.hidden = !advised.textContent;
      return severity;
    },
  };
}

/**
 * Return an invisible copy of the longest verdict, whose height keeps the slider from moving under
 * the pointer.
 * @param {Store} store
 */
function roomForVerdicts(store) {
  const [bold, rest] = [h("strong"), h("span")];
  /** @param {Remark} remark */
  const unfolded = (remark) =>
    restOf(remark, store)
      .slice(foldsEvidence(remark, store) ? 1 : 0)
      .join("");
  /** @param {Remark} remark */
  const lengthOf = (remark) => remark.headline.length + unfolded(remark).length;
  function fit() {
    const goalVerdicts = store.goal ? store.thresholds.map((stop) => judgeGoal(store, stop)) : [];
    const longest = [...store.all(store.content.verdict), ...goalVerdicts]
      .flatMap((remark) => remark ?? [])
      .reduce((a, b) => (lengthOf(b) > lengthOf(a) ? b : a));
    bold.dataset.text = `${longest.headline} `;
    rest.dataset.text = unfolded(longest);
  }
  store.on("goal", fit);
  fit();
  return h("p", { class: "room", "aria-hidden": "true" }, bold, rest);
}

/** @param {Store} store @returns {View} */
export function verdict(store) {
  const main = remarkView(store);
  main.paragraph.dataset.test = "verdict";
  const [count, list] = [h("summary"), h("ul")];
  const details = h("details", {}, count, list);
  const words = h(
    "div",
    { class: "words" },
    h("div", {}, main.paragraph, details),
    store.thresholds.length > 0 && !store.chosen.zone && roomForVerdicts(store),
  );
  const box = h("div", {}, main.badge, words);
  /** @type {{item: HTMLElement, view: ReturnType<typeof remarkView>}[]} */
  const items = [];

  /** @param {Remark[]} remarks */
  function listFindings(remarks) {
    while (items.length < remarks.length) {
      const view = remarkView(store);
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
      const [first, ...remarks] = remarksNow(store);
      box.className = `verdict ${main.set(first)}`;
      const warnings = remarks.filter((remark) => remark.severity === "warning");
      const notes = remarks.filter((remark) => !warnings.includes(remark));

      listFindings([...warnings, ...notes]);
      const isFolded = foldsEvidence(first, store);
      main.paragraph.classList.toggle("brief", isFolded);
      const kinds = [
        isFolded && "Evidence",
        warnings.length && counted(warnings.length, "more warning"),
        notes.length && counted(notes.length, "more note"),
      ];
      const inside = kinds.filter(Boolean).join(", ");
      setText(count, inside || "No other findings");
      details.classList.toggle("empty", !inside);
      details.hidden = !inside && !store.thresholds.length;
    },
  };
}
