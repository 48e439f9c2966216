// A section: its title and question, its block, and the messages under it.

import { breakdown } from "./blocks/breakdown.js";
import { confusions } from "./blocks/confusions.js";
import { curves } from "./blocks/curves.js";
import { heatmap } from "./blocks/heatmap.js";
import { dots, intervalTable } from "./blocks/intervals.js";
import { slices } from "./blocks/slices.js";
import { table } from "./blocks/table.js";
import { threshold } from "./blocks/threshold.js";
import { tiles } from "./blocks/tiles.js";
import { zoneChart, zoneCounts, zoneTiles } from "./blocks/zone.js";
import { h, titled } from "./dom.js";
import { messageView } from "./parts/message.js";

/** @import {View} from "./dom.js" */
/** @import {Store} from "./store.js" */

/** @param {Data.Section} section @param {Store} store @returns {View} */
function blockView(section, store) {
  const { block } = section;
  switch (block?.kind) {
    case "Intervals":
      return { tiles, dots, table: intervalTable }[block.layout](block, section, store);
    case "Table":
      return table(block, section, store);
    case "Curves":
      return curves(block, section, store);
    case "Heatmap":
      return heatmap(block, section, store);
    case "Confusions":
      return confusions(block, section, store);
    case "Breakdown":
      return breakdown(block, section, store);
    case "Slices":
      return slices(section, store);
    case "ThresholdChart":
      return block.has_zone ? zoneChart(block, section, store) : threshold(block, section, store);
    case "ZoneTiles":
      return zoneTiles(block, store);
    case "ZoneCounts":
      return zoneCounts(block, section, store);
    case undefined: {
      const isGlossary = section.messages?.every((message) => message.term);
      return { elements: [isGlossary ? h("dl", { class: "terms" }) : titled(section)] };
    }
  }
}

/** @param {Data.Section} section @param {Store} store @returns {Required<View>} */
export function sectionView(section, store) {
  const block = blockView(section, store);
  const messages = section.messages?.map((message) => messageView(message, store)) ?? [];
  block.elements[0].append(...messages.flatMap((message) => message.elements));
  if (section.is_wide) block.elements[0].classList.add("wide");
  return {
    elements: block.elements,
    update() {
      for (const view of [block, ...messages]) view.update?.();
    },
  };
}

/**
 * Return the view of a section that the kernel chooses again whenever the slider is let go.
 * @param {number} index
 * @param {Store} store
 * @returns {View}
 */
export function chosenSectionView(index, store) {
  const build = () => sectionView((store.chosen.sections ?? [])[index], store);
  let view = build();
  const [element] = view.elements;
  store.on("chosen", () => {
    view = build();
    element.replaceChildren(...view.elements[0].childNodes);
  });
  return { elements: [element], update: () => view.update() };
}
