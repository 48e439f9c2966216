// Follow the host's theme, or else the system's.

import { h } from "./dom.js";
import hostStyles from "./styles/host.css";

/** @typedef {Set<WeakRef<HTMLElement>>} Frames */

const [DARK, FORCED] = ["(prefers-color-scheme: dark)", "(forced-colors: active)"];

// Each output runs its own copy of this program, so they share one watcher through the window.
const WATCHED = Symbol.for("accviz.frames");

// VS Code declares its theme in the page's own document, and marimo around a snapshot's frame.
// There is no frameElement where the origins differ.
const hostDocuments = () => [document, window.frameElement?.ownerDocument ?? document];

/** @param {HTMLElement} frame Inside the shadow root. @param {HTMLElement} element Its host. */
export function followTheme(frame, element) {
  const shared = /** @type {Record<symbol, Frames>} */ (/** @type {unknown} */ (window));
  shared[WATCHED] ??= watch();
  shared[WATCHED].add(new WeakRef(frame));
  paint(frame);
  if (!element.isConnected) requestAnimationFrame(() => paint(frame));
}

function watch() {
  /** @type {Frames} */
  const frames = new Set();
  const repaint = () => {
    for (const reference of frames) {
      const frame = reference.deref();
      if (frame) paint(frame);
      else frames.delete(reference);
    }
  };
  const observer = new MutationObserver(repaint);
  for (const { body, documentElement } of hostDocuments())
    for (const node of [documentElement, body]) observer.observe(node, { attributes: true });
  for (const query of [DARK, FORCED]) matchMedia(query).addEventListener("change", repaint);
  document.head.append(h("style", {}, hostStyles));
  return frames;
}

/** @param {HTMLElement} frame */
function paint(frame) {
  const [inner, outer] = hostDocuments().map(declaredDark);
  const isHostDark = matchMedia(FORCED).matches ? undefined : (inner ?? outer ?? darkBehind(frame));
  frame.classList.toggle("dark", isHostDark ?? matchMedia(DARK).matches);
}

/**
 * Return whether Jupyter, VS Code, Colab or marimo declares a dark theme, or undefined if none
 * says.
 * @param {Document} _
 */
function declaredDark({ body, documentElement }) {
  const { jpThemeLight, vscodeThemeKind, theme } = body.dataset;
  if (vscodeThemeKind) return !vscodeThemeKind.includes("light");
  if (jpThemeLight) return jpThemeLight === "false";
  const named = theme ?? documentElement.getAttribute("theme");
  return named === "dark" || named === "light" ? named === "dark" : undefined;
}

/**
 * Return whether the nearest background behind the page is dark.
 * @param {HTMLElement} frame
 */
function darkBehind(frame) {
  /** @param {Element} node */
  const outer = (node) => node.parentElement ?? /** @type {ShadowRoot} */ (node.getRootNode()).host;
  for (let node = outer(frame); node; node = outer(node)) {
    const channels = getComputedStyle(node).backgroundColor.match(/^rgb\((\d+), (\d+), (\d+)/);
    if (channels) return Number(channels[1]) + Number(channels[2]) + Number(channels[3]) < 384;
  }
  return undefined;
}
