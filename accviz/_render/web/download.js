// Save the page as it stands, as the same kind of file that to_html writes.

import { h } from "./dom.js";
import template from "./file.html";

/** @param {import("./store.js").Store} store */
export function download(store) {
  const { source, version } = store.host;
  const { title } = store.content.heading;
  const verdict = store.now(store.content.verdict);
  const json = JSON.stringify(store.asData()).replaceAll("<", "\\u003c");
  const page = h(
    "div",
    { class: "accviz", "data-accviz": version },
    h("h3", {}, title),
    h("p", {}, `${verdict?.headline} ${verdict?.detail}`),
    h("script", { type: "application/json" }, json),
  );
  /** @type {Record<string, string>} */
  const parts = {
    title: h("span", {}, title).innerHTML,
    body: page.outerHTML + h("script", {}, `(${source})().mountAll("${version}");`).outerHTML,
  };
  const text = template.replace(/@@(\w+)@@/g, (_, name) => parts[name]);
  const href = URL.createObjectURL(new Blob([text], { type: "text/html;charset=utf-8" }));
  const stem = title
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.join("-")
    .slice(0, 60);
  h("a", { href, download: `${stem || "report"}.html` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
