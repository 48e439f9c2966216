// One headline figure, with its interval, a tick to set it against, and its value on other rows.

import { h, place, setAttribute, setFigure, setText } from "../dom.js";
import { roughly, written, writtenRange } from "../format.js";
import { mark, tone } from "./plot.js";

/**
 * @typedef {object} Figure What a tile shows at one moment.
 * @property {string} [key]
 * @property {string} title
 * @property {number} value
 * @property {number} [low]
 * @property {number} [high]
 * @property {number} [tick]
 * @property {number} [other] The same figure on other rows.
 * @property {string} [otherTitle] Which rows those are.
 * @property {Data.Interval["style"]} style
 * @property {number} [decimals]
 * @property {string} [text] In place of the value.
 * @property {string} [why_undefined]
 * @property {string} caption
 * @property {number} [tone] Money and a goal's own metric have the colour of the text.
 * @property {boolean} [isOfGoal]
 */

export function tileView() {
  const [title, value, range] = [h("span"), h("b"), h("span", { title: "95% interval" })];
  const [caption, otherText] = [h("span", { class: "caption" }), h("span", { class: "other" })];
  const [filled, interval, tick, ring] = ["filled", "interval", "tick", "ring"].map((kind) =>
    h("i", { class: kind }),
  );
  const meter = h("div", { class: "meter" }, filled, interval, tick, ring);
  const element = h(
    "div",
    {},
    h("div", { class: "name" }, mark(""), title),
    h("div", { class: "value" }, value, " ", range),
    meter,
    h("p", {}, caption, otherText),
  );
  return {
    element,
    /** @param {Figure} figure */
    show(figure) {
      const { style, decimals = 0, low = Number.NaN, high = Number.NaN } = figure;
      const [isMoney, other] = [style === "money", figure.other ?? Number.NaN];
      const kind = isMoney || figure.isOfGoal ? "of-goal" : tone(figure.tone);
      setAttribute(element, "class", `tile ${kind}`);
      setText(title, figure.title);
      setAttribute(value, "data-test", figure.key?.replaceAll("_", "-") ?? "");
      const text = figure.text ?? written(figure.value, style, decimals);
      setFigure(value, figure.value, text, figure.why_undefined ?? "");
      const ofMoney =
        isMoney && !Number.isNaN(low) && `${roughly([low], 2)} to ${roughly([high], 2)}`;
      setText(range, ofMoney || writtenRange(low, high, style === "percent"));
      meter.style.visibility = isMoney ? "hidden" : "";
      place(filled, 0, figure.value || 0);
      place(interval, low, high);
      place(tick, figure.tick);
      place(ring, other);
      setText(caption, figure.caption);
      otherText.hidden = Number.isNaN(other);
      if (!otherText.hidden)
        setText(otherText, `${figure.otherTitle}: ${written(other, style, decimals)}`);
    },
  };
}
