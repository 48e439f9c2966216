// Save the page as it stands, as the same kind of file that to_html writes.

import { h } from "./dom.js";
import template from "./file.html";
import { sentences } from "./format.js";
import { remarksNow } from "./goal.js";

/** @param {import("./store.js").Store} store */
export function download(store) {
  const { source, version } = store.host;
  const { title } = store.content.heading;
  const [{ headline, detail, advice }] = remarksNow(store);
  const json = JSON.stringify(store.asData()).replaceAll("<", "\\u003c");
  const page = h(
    "div",
    { class: "accviz", "data-accviz": version },
    h("h3", {}, title),
    h("p", {}, sentences(headline, detail, advice)),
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
