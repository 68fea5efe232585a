import { post } from "./api.js";
import { address, bar, card, el, isWeb, onShortcut, outlet, state, tag } from "./dom.js";
import { flow } from "./flow.js";

const EXAMPLE = `Einstein and Bohr clash in Brussels

Albert Einstein spent the week of the Solvay Conference inventing objections to quantum mechanics, and each evening Niels Bohr answered them. Werner Heisenberg sided with the Danish physicist. Marie Curie, who had come from Paris, was the only woman there.`;

let draft = ""; // kept while the reader follows a link and comes back

export function enrichView() {
  const input = el("textarea", { rows: 4, "aria-label": "Article", placeholder: "Paste an article…", onkeydown: onShortcut(run) });
  const results = outlet(state("The facts that the writer took for granted will appear here."));
  input.value = draft;

  function run() {
    const text = (draft = input.value);
    results.show("Reading…", async (signal) => ranking(text, await post("rank", { text, explain: true }, signal)));
  }
  function tryExample() {
    input.value = EXAMPLE;
    run();
  }

  if (draft) run();
  return [
    el("div", {}, el("h1", {}, "What does this text take for granted?"), el("p", { class: "lead" }, "Point at a fact to see the words that it explains."), input),
    el("div", { class: "row" },
      el("button", { class: "primary", onclick: run }, "Enrich"),
      el("button", { onclick: tryExample }, "Try an example"),
      el("span", { class: "soft small push" }, "Ctrl+Enter")),
    results,
  ];
}

function ranking(text, { facts, entities, note, source_nodes }) {
  if (!facts.length) return state(`No facts: ${note}.`);
  const marks = new Map();
  const article = marked(text, entities, marks);
  const items = facts.map((fact, at) =>
    el("li", { tabindex: 0, ...pointing(at) }, bar(fact.score), el("span", {}, fact.sentence), el("span", { class: "row" }, fact.sources.map(tag))));
  const picture = flow(source_nodes, facts, pointing);

  function pointing(at) {
    const light = (on) => () => {
      const words = facts[at].spans.map(([start]) => marks.get(start));
      for (const node of [items[at], ...words, ...picture.querySelectorAll(`[data-fact="${at}"]`)]) node?.classList.toggle("lit", on);
    };
    return { onmouseenter: light(true), onmouseleave: light(false), onfocus: light(true), onblur: light(false) };
  }

  return [
    el("div", { class: "columns" }, card("The text", article), card("Its background", el("ol", { class: "facts" }, items))),
    card("How relevance flows from the text's triples to the facts", el("div", { class: "scroll" }, picture)),
  ];
}

function marked(text, entities, marks) {
  const characters = [...text]; // the server counts code points
  const mentions = entities.flatMap((entity) => entity.spans.map((span) => [...span, entity])).sort((a, b) => a[0] - b[0]);
  const parts = [];
  let at = 0;
  for (const [start, end, { iri, label }] of mentions) {
    if (start < at) continue;
    const link = isWeb(iri) ? { href: address("entity", { iri }) } : {};
    marks.set(start, el("a", { ...link, title: label }, characters.slice(start, end).join("")));
    parts.push(characters.slice(at, start).join(""), marks.get(start));
    at = end;
  }
  return el("div", { class: "article" }, parts, characters.slice(at).join(""));
}
