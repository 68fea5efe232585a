// A score from 0 to 7, which opens on its evidence.

import { bar, el, short } from "../core/dom.js";
import { isIri, shortName } from "../core/iris.js";
import { isOpen, setOpen } from "../core/visits.js";

// `key` tells it from the visit's other scores. `links` go below the evidence.
export function score(key, title, { score, evidence }, ...links) {
  const name = el("span", {}, title);
  const opener = el("button", { type: "button", class: "plain small opener", "aria-label": `Why: ${name.textContent}`, "aria-expanded": isOpen(key) }, "Why");
  function toggle(event) {
    if (event.target.closest("a")) return;
    setOpen(key, !isOpen(key));
    opener.setAttribute("aria-expanded", isOpen(key));
  }
  return el("div", { class: "score" },
    el("div", { class: "gauge", onclick: toggle }, name, bar(score / 7), el("strong", {}, score), opener),
    el("div", { class: "evidence small" }, el("ul", {}, evidence.map(reason)), links));
}

function reason({ source, reason, effect, triples = [], sentences = [], concepts = [] }) {
  const term = (text) => (isIri(text) ? shortName(text) : text);
  const quotes = [...triples.map((triple) => triple.slice(1).map(term).join(" ")), ...sentences.map((text) => `“${text}”`), concepts.join(", ")];
  const sign = source === "prior" ? "" : effect < 0 ? "−" : "+";
  return el("li", {},
    el("strong", {}, `${sign}${Math.abs(effect).toFixed(1)}`),
    el("div", {}, reason || source, quotes.filter(Boolean).map((line) => el("div", { class: "soft" }, short(line, 500)))));
}
