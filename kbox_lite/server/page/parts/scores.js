// A score from 0 to 7, which opens on its evidence.

import { bar, el, short } from "../core/dom.js";
import { shortName, isIri } from "../core/iris.js";
import { isOpen, setOpen } from "../core/visits.js";

// `key` tells it from the visit's other scores. `links` go below the evidence.
export function score(key, title, { score, evidence }, ...links) {
  const details = el("details", { class: "score", open: isOpen(key) ? "" : undefined },
    el("summary", { class: "gauge", onclick: (event) => event.target.closest("a") || setOpen(key, !details.open) },
      el("span", {}, title), bar(score / 7), el("strong", {}, score), el("span", { class: "opener small" }, "Why")),
    el("div", { class: "evidence small" }, el("ul", {}, evidence.map(reason)), links));
  return details;
}

function reason({ source, reason, effect, triples = [], sentences = [], concepts = [] }) {
  const term = (text) => (isIri(text) ? shortName(text) : text);
  const quotes = [...triples.map((triple) => triple.slice(1).map(term).join(" ")), ...sentences.map((text) => `“${text}”`), concepts.join(", ")];
  const sign = source === "prior" ? "" : effect < 0 ? "−" : "+";
  return el("li", {},
    el("strong", {}, `${sign}${Math.abs(effect).toFixed(1)}`),
    el("div", {}, reason || source, quotes.filter(Boolean).map((line) => el("div", { class: "soft" }, short(line, 500)))));
}
