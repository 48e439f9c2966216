// The entry point for an exported file, and for a notebook's saved pages and snapshots.

import { mount } from "./page.js";
import { decompressPage } from "./series.js";

/** @param {string} source This program's own text, for the download button. */
export function main(source) {
  return {
    /**
     * Draw every page in the document that was written for this script.
     * @param {string} version
     */
    mountAll(version) {
      for (const element of document.querySelectorAll(`[data-accviz="${version}"]`))
        if (element instanceof HTMLElement) mountFragment(element, source, version);
    },
  };
}

/** @param {HTMLElement} element @param {string} source @param {string} version */
function mountFragment(element, source, version) {
  const json = element.querySelector('script[type="application/json"]')?.textContent;
  if (!json || element.shadowRoot) return;
  const { accvizTwin: savedId, accvizVariable: variable } = element.dataset;
  const place = savedId ? "notebook" : savedId === undefined ? "file" : "snapshot";
  const { style } = element;
  const draw = async () => {
    // Every output's script sees every page, so another may be drawing this one, or have done so.
    if (element.shadowRoot || style.visibility) return;
    // Otherwise the script-free tables would show for a moment.
    style.visibility = "hidden";
    const page = await decompressPage(JSON.parse(json)).finally(() => {
      style.visibility = "";
    });
    mount(element, page, { source, version, place, variable });
  };
  if (!savedId || element.offsetWidth) {
    draw();
    return;
  }
  // A saved page that its live widget hides is drawn only if it comes into sight.
  const observer = new ResizeObserver(() => {
    if (!element.offsetWidth) return;
    observer.disconnect();
    requestAnimationFrame(draw);
  });
  observer.observe(element);
}
