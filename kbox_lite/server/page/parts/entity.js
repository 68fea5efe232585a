// All that the datasets say of one IRI, be it an entity, a class or a predicate.

import { get } from "../core/api.js";
import { button, card, clipped, el, entitle, fill, news, number, short, soft, state, tag } from "../core/dom.js";
import { compact, entityLink, isIri, isWeb, localName } from "../core/iris.js";
import { outlet } from "../core/outlet.js";
import { graphs } from "../core/sparql.js";
import { address, isOpen, once, setOpen } from "../core/visits.js";
import { firstRows } from "./results.js";
import { score } from "./scores.js";

const FIRST_VALUES = 12, MORE_VALUES = 500, USES = 60;
const SCORED = { profession: "Professions", nationality: "Nationalities" };
const NO_PAGE_LINKS = " FILTER(?predicate NOT IN (dbo:wikiPageWikiLink, dbo:wikiPageRedirects))"; // which would crowd out the rest
const FROM_TEXT = /^urn:kbox:(concept|phrase|relation|property)\//;

export async function entity(iri, signal) {
  if (!isIri(iri)) return state(`“${short(iri)}” is not an IRI.`);
  const undescribed = (error) => (error.status === 404 ? { label: localName(iri), iris: [iri], facts: [] } : Promise.reject(error));
  const { label, iris, facts, abstract, is_person } = await once("entity", () => get("describe", { entity: `<${iri}>` }, signal).catch(undescribed));
  signal.throwIfAborted();
  entitle(label);
  const stated = facts.filter((fact) => fact.object !== abstract);
  const tables = el("div", { class: "stack" }, stated.length > 0 && card("Facts", factTable(stated)), uses(iris, facts.length > 0));
  return [
    el("div", { class: "about" },
      el("h1", {}, news(short(label))),
      el("div", { class: "values small" },
        iris.map((each) => el(isWeb(each) ? "a" : "span", isWeb(each) ? { href: each, rel: "noreferrer" } : {}, short(compact(each)))),
        onward(iris[0], short(label), facts)),
      abstract && el("p", {}, clipped(abstract, 900))),
    is_person ? el("div", { class: "columns" }, scores(iris[0]), tables) : tables,
  ];
}

function onward(iri, label, facts) {
  const isA = (kind) => facts.some((fact) => fact.object.startsWith("http://www.w3.org/") && fact.predicate.endsWith("#type") && fact.object.endsWith(kind));
  if (isA("Class")) return el("a", { href: address("top", { value: label, predicate: "type" }) }, "Top entities of this type");
  return facts.length > 0 && !isA("Property") && el("a", { href: address("connect", { first: label, first_iri: iri }) }, "Connect it to…");
}

function scores(iri) {
  return outlet().show("Scoring…", async (signal) => {
    const cards = [];
    for (const [predicate, title] of Object.entries(SCORED)) {
      const rows = await once(predicate, () => get("score", { subject: `<${iri}>`, predicate, explain: true }, signal));
      const others = (value) => el("a", { href: address("top", { value, predicate }) }, `Top entities for ${value}`);
      if (rows.length) cards.push(card(`${title}, from 0 to 7`, rows.map((row) => score(`${predicate} ${row.value}`, row.value, row, others(row.value)))));
    }
    return cards;
  });
}

function factTable(facts) {
  const groups = [...Map.groupBy(facts, (fact) => fact.predicate_label.toLowerCase()).values()];
  const sourcesOf = (some) => [...new Set(some.map((fact) => fact.source))], hasSeveral = sourcesOf(facts).length > 1;
  const isPlumbing = ([fact]) => Number(fact.is_knowledge === false);
  groups.sort((a, b) => isPlumbing(a) - isPlumbing(b) || a[0].predicate_label.localeCompare(b[0].predicate_label));
  return table(groups.map((group) => {
    const distinct = [...Map.groupBy(group, (fact) => `${fact.object_label} ${circumstances(fact)}`).values()].map(([fact]) => fact);
    const name = [entityLink(group[0].predicate, group[0].predicate_label), hasSeveral && [" ", sourcesOf(group).map(tag)]];
    return [name, values(group[0].predicate, distinct, factValue)];
  }));
}

function factValue(fact) {
  const value = fact.datatype ? clipped(fact.object) : entityLink(fact.object, fact.object_label), aside = circumstances(fact);
  return [value, fact.unit && ` ${fact.unit}`, aside && [" ", soft(`(${short(aside)})`)], fact.entailed && [" ", tag("entailed")]];
}

function circumstances({ start, end, details = [] }) {
  const period = start && end ? `${start} to ${end}` : start ? `from ${start}` : end && `until ${end}`;
  return [period, ...details.map((detail) => `${detail.predicate_label}: ${detail.object_label}`)].filter(Boolean).join("; ");
}

function table(rows, style = "pairs") {
  return el("table", { class: style }, el("tbody", {}, rows.map(([name, value]) => el("tr", {}, el("th", { scope: "row" }, name), el("td", {}, value)))));
}

// The first few, and a button for more.
function values(key, items, render) {
  const node = el("div", { class: "values dotted" });
  function showFirst(count) {
    const more = button(`${number(items.length - count)} more`, () => {
      setOpen(key, true);
      showFirst(count + MORE_VALUES).children[count].querySelector("a")?.focus();
    }, { class: "plain" });
    return fill(node, items.slice(0, count).map((item) => el("span", {}, render(item))), items.length > count && more);
  }
  return showFirst(FIRST_VALUES + (isOpen(key) ? MORE_VALUES : 0));
}

// Some of the triples that have it as their predicate or object. For a predicate or a class, that may be all there is.
function uses(iris, isDescribed) {
  const terms = iris.filter(isIri).map((iri) => `<${iri}>`);
  const patterns = { pairs: terms.map((term) => `{ ?subject ${term} ?object }`), pointers: terms.map((term) => `{ ?subject ?predicate ${term} }`) };
  const holders = graphs().filter((graph) => graph.id && (graph.kind === "rdf") !== FROM_TEXT.test(iris[0]));
  const query = (name, filter = "") => `SELECT * {\n  ${patterns[name].join("\n  UNION ")}${filter}\n}`;
  const sample = (name) => `${query(name, name === "pointers" ? NO_PAGE_LINKS : "")} LIMIT ${USES}`;

  return outlet().show("Looking for its uses…", async (signal) => {
    const cards = [];
    for (const name of Object.keys(patterns)) {
      const samples = await Promise.all(holders.map(async ({ kb }) => ({ kb, ...(await once(`${name} ${kb}`, () => firstRows(kb, sample(name), signal))) })));
      const found = samples.filter((each) => each.rows.length);
      const labels = new Map(found.flatMap((each) => [...each.labels])), rows = found.flatMap((each) => each.rows);
      const term = ({ value, isIri }) => (isIri ? entityLink(value, labels.get(value)) : clipped(value));
      const links = found.map(({ kb }) => el("a", { href: address("query", { kb, query: query(name) }) }, `All of them in ${kb}`));
      const footer = el("div", { class: "values small hint" }, links);
      if (!rows.length) continue;
      if (name === "pairs") cards.push(card("Some pairs that it joins", table(rows.slice(0, 2 * FIRST_VALUES).map((row) => row.map(term)), "pairs joined"), footer));
      else cards.push(card("Some things that point to it", pointerTable(rows, labels, term), footer));
    }
    return cards.length || isDescribed ? cards : state("None of the served datasets mentions this.");
  });
}

function pointerTable(rows, labels, term) {
  const groups = [...Map.groupBy(rows, ([, predicate]) => predicate.value)];
  return table(groups.map(([predicate, group]) =>
    [["← ", entityLink(predicate, labels.get(predicate))], values(`to ${predicate}`, group, ([subject]) => term(subject))]));
}
