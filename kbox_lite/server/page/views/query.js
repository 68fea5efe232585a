import { get } from "../core/api.js";
import { button, el, entitle, fill, heading, short, state } from "../core/dom.js";
import { failure, outlet } from "../core/outlet.js";
import { graphs } from "../core/sparql.js";
import { amend, go, once, submit, visit } from "../core/visits.js";
import { editor } from "../parts/fields.js";
import { firstRows, results } from "../parts/results.js";

const ANY_TRIPLES = { title: "Any triples", query: "SELECT ?subject ?predicate ?object {\n  ?subject ?predicate ?object\n}\nLIMIT 50" };

export function queryView() {
  const input = editor("query", { class: "code", rows: 7, spellcheck: "false", "aria-label": "Query" }, run);
  const menu = el("select", { "aria-label": "Dataset", onchange: choose });
  const examples = el("div", { class: "row small examples", role: "group", "aria-label": "Examples" });
  const output = outlet();
  const sent = () => visit.parameters.get("query");
  let examplesFor;

  function run() {
    const isSame = input.box.value === sent() && menu.value === asked(visit.parameters);
    submit({ kb: menu.value, query: input.box.value }, {}, isSame || sent() === null);
  }
  function choose() {
    if (sent() === null) go({ kb: menu.value }, visit.kept, true);
    else run();
  }
  function offerExamples(graph) {
    const key = JSON.stringify(graph ?? null);
    if (key === examplesFor) return;
    const offer = (queries) => fill(examples, queries.map(({ title, query }) => button(short(title, 60), () => go({ kb: menu.value, query }))));
    examplesFor = key;
    offer([ANY_TRIPLES]);
    if (!graph) return;
    get("schema", { kb: graph.kb }).then(([{ queries }]) => key === examplesFor && offer([ANY_TRIPLES, ...queries]), () => (examplesFor = undefined));
  }
  function show() {
    const served = graphs(), wanted = asked(visit.parameters), query = sent();
    const graph = served.find((each) => isCalled(each, wanted)), kb = graph?.kb ?? wanted;
    const missing = !graph && wanted && el("option", { value: wanted }, `${short(wanted, 40)} (not served)`);
    fill(menu, missing, served.map((each) => el("option", { value: each.kb }, each.id ?? each.kb.replaceAll(",", " + ")))).value = kb;
    input.show(query, ANY_TRIPLES.query);
    offerExamples(graph?.kind === "union" ? served[1] : graph);
    if (graph) amend(query === null ? { kb } : { kb, query });
    if (missing) output.put(failure(`This link is for “${short(wanted)}”, which is not served here, so nothing was run. Choose a dataset from the menu.`));
    else if (!graph) output.put(state("None of the datasets has triples to query."));
    else if (query === null) output.put(state("Run a query, or pick an example."));
    else {
      entitle(query);
      output.show("Running…", async (signal) => results(kb, query, await once("rows", () => firstRows(kb, query, signal))));
    }
    return query === null ? input.box : undefined;
  }

  const node = el("div", { class: "stack" },
    heading("Query", "SPARQL, with the usual prefixes declared. The page's address is a link to your query."),
    examples,
    input.box,
    el("div", { class: "row" }, button("Run", run, { class: "primary" }), menu, input.restore, el("kbd", { class: "push" }, "Ctrl+Enter")),
    output);
  return { node, show };
}

// An address names its graph by `kb`, or by an endpoint's path in `on`.
function asked(parameters) {
  const served = graphs(), path = parameters.get("on"), rdf = served.filter((each) => each.kind === "rdf");
  if (parameters.get("kb") || !path) return parameters.get("kb") || served[0]?.kb;
  const hasDefault = served[0]?.kind === "union" || (rdf.length || served.length) === 1;
  return path === "/sparql" && hasDefault ? served[0].kb : path.replace("/sparql/", "");
}

function isCalled(graph, wanted) {
  const plain = (names) => names?.toLowerCase().split(",").map((name) => name.trim()).sort().join();
  return [graph.kb, graph.id].map(plain).includes(plain(wanted));
}
