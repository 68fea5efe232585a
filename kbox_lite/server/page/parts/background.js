// A text's facts, beside its words and their picture. Pointing at a fact lights all three, and a click holds it.

import { arrowsAmong, bar, card, counted, el, news, percent, short, soft, state, tag } from "../core/dom.js";
import { keep, visit } from "../core/visits.js";
import { article } from "./article.js";
import { chain, exports, withFullStop } from "./facts.js";
import { flow } from "./flow.js";

const GUIDE = ". Point at one to see the words that it explains, and click to hold it.";

export function background(text, { facts, note, source_nodes }, entities) {
  const words = article(text, entities, facts.flatMap((fact) => fact.spans));
  const picture = flow(source_nodes ?? [], facts);
  const buttons = facts.map(summary);
  const items = facts.map((fact, at) => el("li", { onmouseenter: () => point(at), onmouseleave: () => point(focused()) }, buttons[at], detail(fact)));
  const focused = () => buttons.findIndex((each) => each.matches(":focus-visible"));
  let held = visit.kept.held ?? -1, lit = -1;

  function summary(fact, at) {
    const handlers = { onclick: () => hold(held === at ? -1 : at), onfocus: () => point(at), onblur: () => point(-1) };
    return el("button", { type: "button", class: "fact", ...handlers },
      el("span", { class: "place" }, at + 1),
      el("span", { class: "sentence" }, short(withFullStop(fact.sentence), 1000)),
      el("span", { class: "weight" }, bar(fact.score), fact.kind !== "triple" && soft(fact.kind)));
  }
  function point(at) {
    const next = held < 0 ? at : held;
    if (next === lit) return;
    lit = next;
    items.forEach((item, at) => item.classList.toggle("lit", at === lit));
    words.light(facts[lit]?.spans ?? []);
    picture?.light(lit);
  }
  function hold(at) {
    keep({ held: (held = at) });
    buttons.forEach((each, at) => each.setAttribute("aria-expanded", at === held));
    point(at);
  }

  hold(held);
  const list = el("ol", { class: "facts", onkeydown: arrowsAmong(buttons) }, items);
  // The facts come first, so that the keyboard meets them before the text's marks.
  return el("div", { class: "background", onkeydown: (event) => event.key === "Escape" && hold(-1) },
    el("section", { class: "card" },
      el("div", { class: "row head" }, el("h2", {}, "Background"), facts.length > 0 && exports(facts, "background")),
      facts.length ? [el("p", { class: "soft small guide" }, news(counted(facts.length, "fact")), GUIDE), list] : state(news(`No facts: ${note}.`))),
    el("div", { class: "beside" }, words.node, picture && card("How relevance flows from the text to each fact", picture.node)));
}

function detail(fact) {
  return el("div", { class: "detail small" },
    chain(fact),
    el("div", { class: "row" }, fact.sources.map(tag), soft(`${percent(fact.score)} likely to be useful`)));
}
