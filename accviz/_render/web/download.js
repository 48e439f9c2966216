// Write the page as it stands, as the same kind of file or notebook output that Python writes.

import { h } from "./dom.js";
import template from "./file.html";
import { sentences } from "./format.js";
import { remarksNow } from "./remarks.js";

/** @import {Store} from "./store.js" */

/** @param {Store} store */
export function verdictText(store) {
  const { inVerdict } = remarksNow(store);
  return sentences(
    ...inVerdict.flatMap(({ headline, detail, advice }) => [headline, detail, advice]),
  );
}

/**
 * Return the page as HTML for a notebook's output. Without its script it shows the verdict but no
 * tables.
 * @param {Store} store
 * @param {import("./dom.js").Attributes} attributes
 */
export function fragmentText(store, attributes = {}) {
  const { source, version } = store.host;
  const json = JSON.stringify(store.currentPage().compressed).replaceAll("<", "\\u003c");
  const page = h(
    "div",
    { class: "accviz tex2jax_ignore mathjax_ignore", "data-accviz": version, ...attributes },
    h("h3", {}, store.content.heading.title),
    h("p", {}, verdictText(store)),
    h("script", { type: "application/json" }, json),
  );
  return page.outerHTML + h("script", {}, `(${source})().mountAll("${version}");`).outerHTML;
}

/** @param {Store} store */
export function fileText(store) {
  /** @type {Record<string, string>} */
  const parts = {
    title: h("span", {}, store.content.heading.title).innerHTML,
    body: fragmentText(store),
  };
  return template.replace(/@@(\w+)@@/g, (_, name) => parts[name]);
}

/** @param {Store} store */
export function download(store) {
  const blob = new Blob([fileText(store)], { type: "text/html;charset=utf-8" });
  const href = URL.createObjectURL(blob);
  const words = store.content.heading.title.toLowerCase().match(/[\p{L}\p{N}]+/gu);
  h("a", { href, download: `${words?.join("-").slice(0, 60) ?? "report"}.html` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Return whether the page may be in a sandbox, which drops downloads with no sign that a script can see. */
export const mayRefuseDownloads = () =>
  window.top !== window || (window.origin === "null" && location.protocol !== "file:");
