import { compact, get } from "./api.js";
import { address, bar, card, el, entityLink, isWeb, outlet, state, tag } from "./dom.js";

const ABSTRACT = /[#/](abstract|comment|description)$/;
const SHOWN_VALUES = 12;

export function entityView(parameters) {
  const results = outlet(state("Search for a person, a place or anything else."));
  const iri = parameters.get("iri");
  if (iri) results.show("Loading…", async (signal) => entity(await get("describe", { entity: `<${iri}>` }, signal)));
  return [search(), results];
}

function search() {
  const list = el("ul", { id: "matches", class: "card", role: "listbox", hidden: "" });
  const input = el("input", {
    type: "search", role: "combobox", autocomplete: "off", placeholder: "Search by name…",
    "aria-label": "Search by name", "aria-controls": "matches", "aria-expanded": "false",
    oninput, onkeydown, onblur: () => offer([]),
  });
  let matches = [], chosen = 0, timer, request;
  const open = (match) => (location.hash = address("entity", { iri: match.iri }));

  function offer(found, message) {
    matches = found;
    list.replaceChildren(...found.map((match, at) =>
      el("li", { id: `match-${at}`, role: "option", "aria-selected": at === chosen, onmousedown: () => open(match) },
        match.label, " ", el("span", { class: "soft small" }, match.name !== match.label && `also “${match.name}” · `, `${match.degree.toLocaleString("en")} links`))));
    if (message) list.append(el("li", { class: "soft" }, message));
    list.hidden = !list.children.length;
    input.ariaExpanded = String(!list.hidden);
    input.setAttribute("aria-activedescendant", found.length ? `match-${chosen}` : "");
  }
  function oninput() {
    clearTimeout(timer);
    request?.abort();
    offer([]);
    if (input.value.trim()) timer = setTimeout(ask, 120);
  }
  async function ask() {
    const { signal } = (request = new AbortController());
    try {
      const found = await get("lookup", { text: input.value }, signal);
      // The same entity in a second graph is not a second match.
      const isTwin = (match, at) => found.slice(0, at).some((other) => other.label === match.label && other.source !== match.source);
      chosen = 0;
      offer(found.filter((match, at) => !isTwin(match, at)), !found.length && "Nothing has a name like that.");
    } catch (error) {
      if (!signal.aborted) offer([], error.message);
    }
  }
  function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && matches.length) {
      event.preventDefault();
      chosen = (chosen + step + matches.length) % matches.length;
      offer(matches);
    } else if (event.key === "Enter" && matches.length) open(matches[chosen]);
    else if (event.key === "Escape") offer([]);
  }
  return el("div", { class: "search" }, input, list);
}

function entity({ label, iris, facts }) {
  const abstracts = facts.filter((fact) => ABSTRACT.test(fact.predicate) && fact.datatype && /^(en|$)/.test(fact.language ?? ""));
  const [longest] = abstracts.map((fact) => fact.object).sort((a, b) => b.length - a.length);
  const isPerson = facts.some((fact) => /[/_](person|human)(_\d+)?$/i.test(fact.object) || /birth|born|occupation|citizen/i.test(fact.predicate));
  const sources = iris.map((iri) => (isWeb(iri) ? el("a", { href: iri, rel: "noreferrer" }, compact(iri)) : el("span", {}, iri)));
  const table = card("Facts", facts.length ? factTable(facts.filter((fact) => !abstracts.includes(fact))) : state("Others point to it, but it has no facts of its own."));
  return [
    el("div", {}, el("h1", {}, label), el("div", { class: "values small" }, sources), longest && el("p", {}, longest)),
    isPerson ? el("div", { class: "columns" }, el("div", { class: "stack" }, scores(iris[0], "profession", "Professions"), scores(iris[0], "nationality", "Nationalities")), table) : table,
  ];
}

function scores(iri, predicate, title) {
  const results = outlet();
  results.show("Scoring…", async (signal) => {
    const rows = await get("score", { subject: `<${iri}>`, predicate, explain: true }, signal);
    return rows.length ? el("div", {}, rows.map(score)) : state("The sources suggest none.");
  });
  return card(`${title}, from 0 to 7`, results);
}

function score({ value, score, evidence }) {
  const reasons = evidence.map(({ source, effect, triples, sentences, concepts }) =>
    el("li", {}, el("strong", {}, `${effect < 0 ? "−" : "+"}${Math.abs(effect).toFixed(1)} `), source,
      [...triples.map((triple) => triple.slice(1).map(compact).join(" ")), ...sentences.map((text) => `“${text}”`), concepts.join(", ")]
        .filter(Boolean).map((line) => el("div", { class: "soft" }, line))));
  return el("details", {},
    el("summary", { class: "gauge", title: "Show the evidence" }, el("span", {}, value), bar(score / 7), el("strong", {}, score)),
    el("ul", { class: "evidence small" }, reasons));
}

function factTable(facts) {
  const groups = [...Map.groupBy(facts, (fact) => fact.predicate_label.toLowerCase())];
  const isPlumbing = ([, [fact]]) => Number(/wikiPage|sameAs|#label$/.test(fact.predicate));
  groups.sort((a, b) => isPlumbing(a) - isPlumbing(b) || a[0].localeCompare(b[0]));
  return el("table", {}, el("tbody", {}, groups.map(([name, group]) => {
    const distinct = [...Map.groupBy(group, (fact) => fact.object_label).values()].map(([fact]) => value(fact));
    const cell = el("div", { class: "values" }, distinct.slice(0, SHOWN_VALUES));
    const more = el("button", { class: "tag", onclick: () => cell.replaceChildren(...distinct) }, `${distinct.length - SHOWN_VALUES} more`);
    if (distinct.length > SHOWN_VALUES) cell.append(more);
    return el("tr", {}, el("th", { scope: "row", title: group[0].predicate }, name), el("td", {}, cell));
  })));
}

function value(fact) {
  return el("span", {}, fact.datatype ? fact.object : entityLink(fact.object, fact.object_label), fact.entailed && [" ", tag("entailed")]);
}
