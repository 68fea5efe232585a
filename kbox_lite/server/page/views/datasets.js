import { get } from "../core/api.js";
import { bar, el, heading, number, short, size, tag } from "../core/dom.js";
import { isWeb, shortName } from "../core/iris.js";
import { outlet } from "../core/outlet.js";
import { address } from "../core/visits.js";

export function datasetsView() {
  const output = outlet();
  function show() {
    output.show("Loading…", async (signal) => {
      const datasets = await get("datasets", {}, signal);
      return el("div", { class: "cards" }, datasets.sort((a, b) => (b.kind === "rdf") - (a.kind === "rdf")).map(dataset));
    });
  }
  return { node: el("div", { class: "stack" }, heading("Datasets", "What this server answers from."), output), show };
}

// A long name wraps between its words.
function term(iri) {
  const words = short(shortName(iri)).split(/(?<=[_:])|(?<=[a-z])(?=[A-Z])/);
  return el("a", { href: address("entity", { iri }), title: iri }, words.map((word) => [word, el("wbr")]));
}

function dataset(about) {
  const counts = ["triples", "sentences", "vectors"].filter((unit) => about[unit]).map((unit) => `${number(about[unit])} ${unit}`);
  const classes = Object.entries(about.top_classes).slice(0, 6);
  const top = classes.length ? classes : Object.entries(about.top_predicates).slice(0, 6);
  return el("section", { class: "card dataset" },
    el("div", {},
      el("div", { class: "row" }, el("h2", { class: "name" }, about.name), tag(about.version), tag(about.kind)),
      el("div", { class: "soft" }, about.description),
      el("div", { class: "small" }, [...counts, size(about.disk_bytes)].join(" · ")),
      el("div", { class: "small" }, `Licence: ${about.licence}`)),
    top.length > 0 && el("div", { class: "small" },
      el("h3", {}, classes.length ? "Top classes" : "Top predicates"),
      top.map(([iri, count]) => el("div", { class: "gauge" }, term(iri), bar(count / top[0][1]), el("span", { class: "soft" }, number(count))))),
    el("div", { class: "values small" },
      about.endpoint && el("a", { href: address("query", { kb: about.endpoint.split("/").at(-1) }) }, "Query it"),
      isWeb(about.homepage ?? "") && el("a", { href: about.homepage, rel: "noreferrer" }, "Homepage")));
}
