import { compact, datasets } from "./api.js";
import { address, bar, el, isWeb, tag } from "./dom.js";

export function datasetsView() {
  return [
    el("div", {}, el("h1", {}, "Datasets"), el("p", { class: "lead" }, "What this server has installed.")),
    el("div", { class: "cards" }, datasets.toSorted((a, b) => (b.kind === "rdf") - (a.kind === "rdf")).map(dataset)),
  ];
}

function dataset(about) {
  const counts = ["triples", "sentences", "vectors"].filter((unit) => about[unit]).map((unit) => `${about[unit].toLocaleString("en")} ${unit}`);
  const classes = Object.entries(about.top_classes).slice(0, 6);
  const top = classes.length ? classes : Object.entries(about.top_predicates).slice(0, 6);
  return el("section", { class: "card stack" },
    el("div", {},
      el("div", { class: "row" }, el("strong", {}, about.name), tag(about.version), tag(about.kind)),
      el("div", { class: "soft" }, about.description),
      el("div", { class: "small" }, [...counts, size(about.disk_bytes)].join(" · ")),
      el("div", { class: "small" }, `Licence: ${about.licence}`)),
    top.length > 0 && el("div", { class: "small" },
      el("h2", {}, classes.length ? "Top classes" : "Top predicates"),
      top.map(([iri, count]) => el("div", { class: "gauge" }, el("span", { title: iri }, compact(iri)), bar(count / top[0][1]), el("span", { class: "soft" }, count.toLocaleString("en"))))),
    el("div", { class: "values small" },
      about.endpoint && el("a", { href: address("query", { on: about.endpoint }) }, "Query it"),
      isWeb(about.homepage ?? "") && el("a", { href: about.homepage, rel: "noreferrer" }, "Homepage")));
}

function size(bytes) {
  const power = Math.min(Math.floor(Math.log10(bytes || 1) / 3), 4);
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${["bytes", "kB", "MB", "GB", "TB"][power]}`;
}
