// The two ways in: a document that holds pages as fragments, and an anywidget.

import { mount } from "./page.js";
import { renderWidget } from "./widget.js";

/** @param {string} source This program's own text, for the download button. */
export function start(source) {
  return {
    /** @param {string} version */
    mountAll(version) {
      for (const element of document.querySelectorAll(`[data-accviz="${version}"]`)) {
        if (element instanceof HTMLElement)
          mountFragment(element, {
            source,
            version,
            hasPython: Boolean(element.dataset.accvizTwin),
          });
      }
    },
    /** @param {string} version */
    widget: (version) => ({
      render(/** @type {any} */ { model, el }) {
        keepEnterKey(el);
        return renderWidget(model, el, { source, version, hasPython: true });
      },
    }),
  };
}

/** JupyterLab cancels Enter in a cell's inputs, and a typed number would then never count. @param {HTMLElement} element */
function keepEnterKey(element) {
  element.addEventListener("beforeinput", stopPropagation, { capture: true });
}

const stopPropagation = (/** @type {Event} */ event) => event.stopPropagation();

/** @param {HTMLElement} element @param {import("./store.js").Host} host */
function mountFragment(element, host) {
  const json = element.querySelector('script[type="application/json"]')?.textContent;
  if (!json || element.shadowRoot) return;
  keepEnterKey(element);
  const draw = () => element.shadowRoot ?? mount(element, JSON.parse(json), host);
  if (!element.dataset.accvizTwin || element.offsetWidth) {
    draw();
    return;
  }
  // A snapshot that its live widget hides is drawn only if it comes into sight.
  const observer = new ResizeObserver(() => {
    if (!element.offsetWidth) return;
    observer.disconnect();
    requestAnimationFrame(draw);
  });
  observer.observe(element);
}
