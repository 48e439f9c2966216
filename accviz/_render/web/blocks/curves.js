// Lines on two axes of shares, each with a marker that follows the slider if it has one.

import { h, titled } from "../dom.js";
import { mark, percentScale, plot, scaleUpTo, tone } from "../parts/plot.js";

/** @import {View} from "../dom.js" */
/** @import {Store} from "../store.js" */

// A line that stands alone has a marker of another colour, which is easier to follow.
const MARKER_TONE = 2;

/** @param {Data.Curves} block @param {Data.Section} section @param {Store} store @returns {View} */
export function curves(
  { across, up, lines, reference, x_labels, is_zoomed, most, x_limit = most },
  section,
  store,
) {
  const whole = scaleUpTo(x_limit);
  const { ticks, share } = is_zoomed
    ? percentScale(lines.flatMap(({ ys }) => store.all(ys)))
    : scaleUpTo(most);
  /** @type {typeof ticks | undefined} */
  const labels = x_labels?.map((label, i) => [store.all(lines[0].xs)[i], label]);
  const chart = plot(across, up, labels ?? whole.ticks, ticks);
  chart.figure.classList.toggle("low", Boolean(labels));
  if (reference) chart.line("reference", [0, 1], reference.map(share));

  for (const line of lines) {
    const [kind, xs, ys] = [
      tone(line.tone),
      store.all(line.xs).map(whole.share),
      store.all(line.ys).map(share),
    ];
    if (!line.is_scattered)
      chart.line(`${kind} main ${(line.tone ?? 0) % 2 ? "dashed" : ""}`, xs, ys);
    for (const [i, x] of xs.entries()) {
      if (line.whiskers)
        chart.line(
          `${kind} whisker`,
          [x, x],
          line.whiskers.map((end) => share(store.all(end)[i])),
        );
      if (line.dots) chart.point(kind, x, ys[i]).element.title = line.dots[i];
    }
  }
  const markers = lines.flatMap(({ marker, name, key, tone: lineTone }) => {
    if (!marker) return [];
    const { element, moveTo } = chart.point(tone(name ? lineTone : MARKER_TONE));
    if (key) element.dataset.test = `${key}-marker`;
    return () => moveTo(store.now(marker[0]), share(store.now(marker[1])));
  });
  const keys = lines.flatMap((line) =>
    line.name ? h("span", {}, mark(tone(line.tone)), line.name) : [],
  );
  return {
    elements: [
      titled(section, keys.length > 0 && h("div", { class: "keys" }, ...keys), chart.figure),
    ],
    update() {
      for (const move of markers) move();
    },
  };
}
