// A text with its entities marked. A mark opens on what it was taken for, and what else it may mean.

import { arrowsAmong, bar, button, counted, el, fill, percent, short, soft } from "../core/dom.js";
import { compact, entityLink } from "../core/iris.js";

const DOUBTFUL = 0.7;

// `explained` are the spans that `light` may be given. Not all of them are mentions.
export function article(text, entities, explained) {
  const characters = [...text]; // the server counts code points
  const mentions = entities.flatMap((entity) => entity.spans.map(([start, end], at) => ({ start, end, entity, confidence: entity.confidences[at] })));
  const spans = [...mentions, ...explained.map(([start, end]) => ({ start, end }))].sort((a, b) => a.start - b.start);
  const meanings = el("div", { class: "card meanings small", popover: "auto", role: "dialog", "aria-label": "Meanings", onkeydown: (event) => event.stopPropagation() });
  const parts = [], marks = [];
  let at = 0, lit = [], reached = 0;
  for (const { start, end, entity, confidence } of spans) {
    if (start < at) continue;
    const node = mark(characters.slice(start, end).join(""), entity, confidence);
    parts.push(characters.slice(at, start).join(""), node);
    marks.push({ start, end, node, entity });
    at = end;
  }

  // The marks are one stop for Tab, and the arrow keys go among them.
  const stops = marks.filter((each) => each.entity).map((each) => each.node);
  let stop = stops[0];
  stop?.setAttribute("tabindex", 0);
  const pane = el("div", { class: "article", "data-pane": "article", dir: "auto", onkeydown: arrowsAmong(stops) }, parts, characters.slice(at).join(""));
  const next = button("", () => reveal(lit[(reached = (reached + 1) % lit.length)]), { class: "plain small push", hidden: "" });

  function mark(words, entity, confidence) {
    if (!entity) return el("mark", { class: "bare" }, words);
    const explain = () => showMeanings(meanings, node, { ...entity, confidence });
    const node = el("mark", {
      class: confidence < DOUBTFUL ? "doubtful" : undefined, role: "button", tabindex: -1, title: short(entity.label), "aria-haspopup": "dialog",
      onclick: explain,
      onkeydown: (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), explain()),
      onfocus: () => ((stop.tabIndex = -1), ((stop = node).tabIndex = 0)),
    }, words);
    return node;
  }
  function reveal({ node }) {
    pane.scrollTop = node.offsetTop - pane.clientHeight / 4;
  }
  function light(wanted) {
    for (const { node } of lit) node.classList.remove("lit");
    lit = marks.filter((each) => wanted.some(([start, end]) => each.start < end && start < each.end));
    for (const { node } of lit) node.classList.add("lit");
    const from = (top, height) => lit.filter(({ node }) => node.offsetTop >= top && node.offsetTop + node.offsetHeight <= top + height);
    const variety = (some) => new Set(some.map((each) => each.entity ?? each.node.textContent)).size;
    // Of the places that could be shown, the first with the most of the fact's entities.
    const varieties = lit.slice(0, 100).map(({ node }) => variety(from(node.offsetTop, 0.75 * pane.clientHeight)));
    reached = varieties.indexOf(Math.max(...varieties));
    if (variety(from(pane.scrollTop, pane.clientHeight)) < varieties[reached]) reveal(lit[reached]);
    next.hidden = from(pane.scrollTop, pane.clientHeight).length === lit.length;
    next.textContent = `Next of ${counted(lit.length, "place")}`;
  }
  return { light, node: el("section", { class: "card text" }, el("div", { class: "row head" }, el("h2", {}, "The text"), next), pane, meanings) };
}

function showMeanings(popover, mark, entity) {
  const meaning = ({ iri, label, confidence }) =>
    el("div", { class: "gauge" }, el("div", {}, entityLink(iri, label), el("div", {}, soft(short(compact(iri))))), bar(confidence), percent(confidence));
  fill(popover, el("h3", {}, "Taken for"), meaning(entity), entity.alternatives.length > 0 && [el("h3", {}, "Or else"), entity.alternatives.map(meaning)]);
  mark.focus({ preventScroll: true }); // where the focus returns
  if (!popover.matches(":popover-open")) popover.showPopover();
  const { left, top, bottom } = mark.getBoundingClientRect(), { offsetWidth: width, offsetHeight: height } = popover;
  popover.style.left = `${scrollX + Math.max(8, Math.min(left, document.documentElement.clientWidth - width - 8))}px`;
  popover.style.top = `${scrollY + (bottom + height < innerHeight || top < height ? bottom + 4 : top - height - 4)}px`;
  popover.querySelector("a")?.focus({ preventScroll: true });
}
