import { checked, compact, datasets, post, service } from "./api.js";
import { address, card, el, entityLink, onShortcut, outlet, state } from "./dom.js";

const SHOWN_ROWS = 500;
const DOWNLOADS = {
  solutions: { csv: "text/csv", tsv: "text/tab-separated-values", json: "application/sparql-results+json" },
  triples: { ttl: "text/turtle", nt: "application/n-triples", jsonld: "application/ld+json" },
};

export function queryView(parameters, leaving) {
  const endpoints = Object.entries(service.endpoints);
  if (!endpoints.length) return state("None of the datasets has triples to query.");
  const graph = el("select", { "aria-label": "Dataset", onchange: () => offerExamples() }, endpoints.map(([id, path]) => el("option", { value: path }, id)));
  const largestGraph = datasets.filter((each) => each.kind === "rdf").sort((a, b) => b.triples - a.triples)[0];
  const preferred = [parameters.get("on"), "/sparql", largestGraph?.endpoint];
  graph.value = preferred.find((path) => Object.values(service.endpoints).includes(path)) ?? graph.value;
  const editor = el("textarea", { class: "code", rows: 7, spellcheck: "false", "aria-label": "Query", onkeydown: onShortcut(run) });
  const choices = el("div", { class: "row small" });
  const results = outlet(state("Run a query, or pick an example."));
  leaving.addEventListener("abort", results.cancel);

  function offerExamples() {
    const offered = examples(datasets.find((each) => each.endpoint === graph.value) ?? largestGraph);
    choices.replaceChildren(...offered.map(([name, query]) => el("button", { onclick: () => ((editor.value = query), run()) }, name)));
    return offered[0][1];
  }
  function run() {
    const [query, path] = [editor.value, graph.value];
    history.replaceState(null, "", address("query", { on: path, query }));
    results.show("Running…", (signal) => answer(path, query, signal));
  }

  const firstExample = offerExamples();
  editor.value = parameters.get("query") ?? firstExample;
  if (parameters.has("query")) run();
  return [
    el("div", {}, el("h1", {}, "Query"), el("p", { class: "lead" }, "SPARQL, with the usual prefixes declared. The page's address is a link to your query."), choices),
    editor,
    el("div", { class: "row" }, el("button", { class: "primary", onclick: run }, "Run"), graph, el("span", { class: "soft small push" }, "Ctrl+Enter")),
    results,
  ];
}

function examples(dataset) {
  const term = (iri) => (/^\w+:\w+$/.test(compact(iri)) ? compact(iri) : `<${iri}>`);
  const isTelling = (iri) => !/w3\.org|wikiPage|description$/.test(iri);
  const [type, predicate] = [dataset?.top_classes, dataset?.top_predicates].map((counts) => Object.keys(counts ?? {}).find(isTelling));
  return [
    predicate && [`Pairs by ${compact(predicate)}`, `SELECT ?subject ?object {\n  ?subject ${term(predicate)} ?object\n}\nLIMIT 50`],
    predicate && ["The commonest values", `SELECT ?value (COUNT(*) AS ?count) {\n  ?subject ${term(predicate)} ?value\n}\nGROUP BY ?value\nORDER BY DESC(?count)\nLIMIT 20`],
    type && [`Describe a ${compact(type)}`, `DESCRIBE ?thing {\n  ?thing a ${term(type)}\n}\nLIMIT 1`],
    ["Any triples", "SELECT * {\n  ?subject ?predicate ?object\n}\nLIMIT 50"],
  ].filter(Boolean);
}

async function ask(path, query, accept, signal) {
  return checked(await fetch(`.${path}`, { method: "POST", headers: { Accept: accept }, body: new URLSearchParams({ query }), signal }));
}

async function answer(path, query, signal) {
  const start = performance.now();
  // Both formats have a row on each line, so reading can stop once there is enough to show.
  const response = await ask(path, query, "text/tab-separated-values, application/n-triples", signal);
  const kind = response.headers.get("Content-Type").includes("n-triples") ? "triples" : "solutions";
  const lines = await firstLines(response, SHOWN_ROWS + 2);
  const seconds = ((performance.now() - start) / 1000).toFixed(2);
  if (kind === "solutions" && /^(true|false)$/.test(lines[0])) return card("Answer", el("h1", {}, lines[0]));
  const columns = kind === "triples" ? ["subject", "predicate", "object"] : lines.shift().split("\t").map((name) => name.slice(1));
  const rows = lines.slice(0, SHOWN_ROWS).map((line) => (kind === "triples" ? line.match(/^(\S+) (\S+) (.*) \.$/s).slice(1) : line.split("\t")));
  if (!rows.length) return state("The query has no results.");
  const iris = new Set(rows.flat().filter(isIri).map((text) => text.slice(1, -1)));
  const labels = new Map(Object.entries(await post("labels", { iris: [...iris].slice(0, 5000) }, signal)));
  const size = lines.length > SHOWN_ROWS ? `The first ${SHOWN_ROWS} rows` : `${rows.length} ${rows.length === 1 ? "row" : "rows"}`;
  const saving = outlet();
  const downloads = Object.entries(DOWNLOADS[kind]).map(([ending, type]) =>
    el("button", { onclick: () => saving.show("Downloading…", (signal) => download(ask(path, query, type, signal), ending)) }, `Download ${ending.toUpperCase()}`));
  return [
    el("div", { class: "row small" }, el("span", { class: "soft" }, `${size} in ${seconds} s`), el("span", { class: "row push" }, downloads), saving),
    el("div", { class: "card scroll" }, el("table", {},
      el("thead", {}, el("tr", {}, columns.map((name) => el("th", {}, name)))),
      el("tbody", {}, rows.map((row) => el("tr", {}, row.map((text) => el("td", {}, cell(text, labels)))))))),
  ];
}

async function firstLines(response, count) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = "", part;
  while (text.split("\n").length <= count && !(part = await reader.read()).done) text += part.value;
  reader.cancel();
  const cut = text.match(/\0 (THIS RESULT IS INCOMPLETE.*)/);
  if (cut) throw new Error(cut[1]);
  return text ? text.replace(/\n$/, "").split("\n").slice(0, count) : [];
}

const isIri = (text) => /^<[^<]/.test(text);

function cell(text, labels) {
  if (isIri(text)) {
    const iri = text.slice(1, -1);
    return [entityLink(iri, labels.get(iri) ?? iri), " ", el("span", { class: "soft small" }, compact(iri) !== iri && compact(iri))];
  }
  const [, value, language] = text.match(/^"(.*)"(?:(@[\w-]+)|\^\^<.*>)?$/s) ?? [];
  if (value === undefined) return text;
  const unescaped = value.replace(/\\(u[0-9A-F]{4}|.)/g, (escape) => JSON.parse(`"${escape}"`));
  return [unescaped, language && el("span", { class: "soft small" }, ` ${language}`)];
}

async function download(request, ending) {
  const href = URL.createObjectURL(await (await request).blob());
  el("a", { href, download: `results.${ending}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
