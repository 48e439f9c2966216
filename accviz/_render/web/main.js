// The way in for a document that holds pages as fragments.

import { mount } from "./page.js";

/** @param {string} source This program's own text, for the download button. */
export function main(source) {
  return {
    /** @param {string} version */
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
  const { accvizTwin: twin, accvizVariable: variable } = element.dataset;
  const place = twin ? "notebook" : twin === undefined ? "file" : "snapshot";
  const draw = () =>
    element.shadowRoot ?? mount(element, JSON.parse(json), { source, version, place, variable });
  if (!twin || element.offsetWidth) {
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
