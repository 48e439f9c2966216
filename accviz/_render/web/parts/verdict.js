// The verdict in words, and the other findings folded under it.

import { button, h, holdHeight, setText } from "../dom.js";
import { counted } from "../format.js";
import { judgeGoal } from "../goal.js";
import { remarksNow, subgroupWarnings } from "../remarks.js";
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

function badgeView() {
  const element = h("span", { class: "badge", role: "img" });
  return {
    element,
    /** @param {Remark} remark */
    set({ severity }) {
      setText(element, SIGNS[severity]);
      element.ariaLabel = severity;
    },
  };
}

/** @param {Store} store */
function remarkView(store) {
  const [bold, space] = [h("strong"), h("span")];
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
    element: h("span", { class: "remark" }, bold, space, ...rest),
    /** @param {Remark} remark */
    set(remark) {
      setText(bold, remark.headline);
      const texts = restOf(remark, store);
      setText(space, texts.some(Boolean) ? " " : "");
      for (const [i, text] of texts.entries()) setText(rest[i], text);
      advised.hidden = !advised.textContent;
    },
  };
}

/**
 * Return an invisible copy of the longest verdict, whose height keeps the slider from moving under
 * the pointer.
 * @param {Store} store
 */
function roomForVerdicts(store) {
  const room = h("p", { class: "room", "aria-hidden": "true" });
  /** @param {Remark} remark */
  const unfolded = (remark) =>
    restOf(remark, store)
      .slice(foldsEvidence(remark, store) ? 1 : 0)
      .join("");
  /** @param {Remark} remark */
  const lengthOf = (remark) => remark.headline.length + unfolded(remark).length;
  /** @param {Remark} remark */
  const copyOf = (remark) =>
    h(
      "span",
      { class: "remark" },
      h("strong", { "data-text": `${remark.headline} ` }),
      h("span", { "data-text": unfolded(remark) }),
    );
  function fit() {
    const goalVerdicts = store.goal ? store.thresholds.map((stop) => judgeGoal(store, stop)) : [];
    const longest = [...store.all(store.content.verdict), ...goalVerdicts]
      .flatMap((remark) => remark ?? [])
      .reduce((a, b) => (lengthOf(b) > lengthOf(a) ? b : a));
    room.replaceChildren(...[...subgroupWarnings(store), longest].map(copyOf));
  }
  store.on("goal", fit);
  store.on("chosen", fit);
  fit();
  return room;
}

/** @param {Store} store @returns {View} */
export function verdict(store) {
  const [badge, paragraph] = [badgeView(), h("p", { "data-test": "verdict" })];
  const [count, list] = [h("summary"), h("ul")];
  const details = h("details", {}, count, list);
  const words = h(
    "div",
    { class: "words" },
    h("div", {}, paragraph, details),
    store.thresholds.length > 0 && !store.chosen.zone && roomForVerdicts(store),
  );
  const box = h("div", {}, badge.element, words);
  /** @type {ReturnType<typeof remarkView>[]} */
  let parts = [];
  /** @type {{item: HTMLElement, views: {set: (remark: Remark) => void}[]}[]} */
  const items = [];

  /** @param {Remark[]} remarks */
  function writeVerdict(remarks) {
    if (parts.length !== remarks.length) {
      parts = remarks.map(() => remarkView(store));
      paragraph.replaceChildren(...parts.flatMap((part) => [" ", part.element]).slice(1));
    }
    for (const [i, remark] of remarks.entries()) {
      parts[i].set(remark);
      parts[i].element.classList.toggle("brief", foldsEvidence(remark, store));
    }
    badge.set(remarks[0]);
    box.className = `verdict ${remarks[0].severity}`;
  }

  /** @param {Remark[]} remarks */
  function listFindings(remarks) {
    while (items.length < remarks.length) {
      const [sign, text] = [badgeView(), remarkView(store)];
      const item = list.appendChild(h("li", {}, sign.element, h("p", {}, text.element)));
      items.push({ item, views: [sign, text] });
    }
    for (const [i, { item, views }] of items.entries()) {
      item.hidden = i >= remarks.length;
      if (item.hidden) continue;
      item.className = remarks[i].severity;
      for (const view of views) view.set(remarks[i]);
    }
  }

  return {
    elements: [box],
    update() {
      holdHeight(box, store.isHeld);
      const { inVerdict, findings } = remarksNow(store);
      writeVerdict(inVerdict);
      const warnings = findings.filter((remark) => remark.severity === "warning");
      const notes = findings.filter((remark) => !warnings.includes(remark));

      listFindings([...warnings, ...notes]);
      const isFolded = inVerdict.some((remark) => foldsEvidence(remark, store));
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
