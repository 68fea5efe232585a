// The picture of relevance flowing from the text's triples, on the left, to the facts' numbers.

import { el, short } from "../core/dom.js";

const MOST_SOURCES = 7, MOST_NUMBERS = 12;

export function flow(nodes, facts) {
  // Repeats of one mention are drawn as one source.
  const edges = facts.flatMap((fact, to) =>
    [...Map.groupBy(fact.edges ?? [], (edge) => edge.text)]
      .map(([from, alike]) => ({ from, to, flow: alike.reduce((sum, edge) => sum + edge.importance * edge.weight, 0) }))
      .filter((edge) => edge.flow > 0)
      .sort((a, b) => b.flow - a.flow));
  if (!edges.length) return undefined;
  const mainEdges = edges.filter((edge, at) => edge.to !== edges[at - 1]?.to);
  const byNeed = [...mainEdges, ...edges.toSorted((a, b) => b.flow - a.flow)].map((edge) => edge.from);
  const place = (text) => nodes.findIndex((node) => node.text === text);
  const sources = [...new Set(byNeed)].slice(0, MOST_SOURCES).sort((a, b) => place(a) - place(b));
  const drawn = edges.filter((edge) => sources.includes(edge.from));
  const strongest = Math.max(...drawn.map((edge) => edge.flow));

  const paths = drawn.map(({ from, to, flow }) => {
    const [start, end] = [(sources.indexOf(from) + 0.5) / sources.length, (to + 0.5) / facts.length];
    return el("path", { d: `M0 ${start}C.5 ${start} .5 ${end} 1 ${end}`, "stroke-width": 1 + 6 * Math.sqrt(flow / strongest) });
  });
  const labels = sources.map((text) => el("span", { title: short(text) }, short(text.replaceAll(" | ", " · "))));
  const numbers = facts.map((_, at) => el("span", {}, at + 1));

  function light(fact) {
    const isFed = (source) => drawn.some((edge) => edge.to === fact && edge.from === source);
    paths.forEach((path, at) => path.classList.toggle("lit", drawn[at].to === fact));
    labels.forEach((label, at) => label.classList.toggle("lit", isFed(sources[at])));
    numbers.forEach((number, at) => number.classList.toggle("lit", at === fact));
  }
  const node = el("div", { class: "flow", role: "img", "aria-label": "Relevance flowing from the text's triples to the facts" },
    el("div", { class: "sources" }, labels),
    el("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" }, paths),
    el("div", { class: facts.length > MOST_NUMBERS ? "numbers crowded" : "numbers" }, numbers));
  return { node, light };
}
