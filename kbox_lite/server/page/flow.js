// The picture of relevance flowing from the document's triples, on the left, to the background facts.

import { el } from "./dom.js";

const WIDTH = 1140, LEFT = 420, RIGHT = 690, ROW = 30, MOST_NODES = 9, LONGEST_LABEL = 58;

export function flow(nodes, facts, pointing) {
  // Repeats of one mention are drawn as one node.
  const firstAlike = new Map(nodes.map((node, at) => [node.text, at]).reverse());
  const edges = facts.flatMap((fact, to) =>
    [...Map.groupBy(fact.edges, (edge) => firstAlike.get(edge.text))].map(([from, alike]) => (
      { from, to, flow: alike.reduce((sum, edge) => sum + edge.importance * edge.weight, 0) })));
  const outflow = new Map();
  for (const edge of edges) outflow.set(edge.from, (outflow.get(edge.from) ?? 0) + edge.flow);
  const shown = [...outflow.keys()].sort((a, b) => outflow.get(b) - outflow.get(a)).slice(0, MOST_NODES);
  const unfed = facts.filter((fact) => fact.edges.length && !fact.edges.some((edge) => shown.includes(firstAlike.get(edge.text))));
  shown.push(...new Set(unfed.slice(0, MOST_NODES).map((fact) => firstAlike.get(fact.edges[0].text))));
  shown.sort((a, b) => a - b);
  const height = ROW * Math.max(shown.length, facts.length);
  const y = (at, count) => ((at + 0.5) * height) / count;
  const strongest = Math.max(...edges.map((edge) => edge.flow));
  const heaviest = Math.max(...shown.map((node) => nodes[node].importance));

  const paths = edges.filter((edge) => shown.includes(edge.from)).map(({ from, to, flow }) => {
    const [start, end, middle] = [y(shown.indexOf(from), shown.length), y(to, facts.length), (LEFT + RIGHT) / 2];
    const d = `M${LEFT} ${start}C${middle} ${start} ${middle} ${end} ${RIGHT} ${end}`;
    return el("path", { d, "data-fact": to, "stroke-width": 1 + 9 * Math.sqrt(flow / strongest) });
  });
  return el("svg", { class: "flow", viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": "Relevance flowing from triples to facts" },
    paths,
    shown.map((node, at) => dot(LEFT, y(at, shown.length), nodes[node].importance / heaviest, nodes[node].text.replaceAll(" | ", " · "), {})),
    facts.map((fact, at) => dot(RIGHT, y(at, facts.length), fact.score, fact.sentence, pointing(at))));
}

function dot(x, y, share, text, handlers) {
  const label = text.length > LONGEST_LABEL ? `${text.slice(0, LONGEST_LABEL - 1)}…` : text;
  const side = x === LEFT ? { x: x - 14, "text-anchor": "end" } : { x: x + 14 };
  const { onmouseenter, onmouseleave } = handlers;
  return el("g", onmouseenter ? { onmouseenter, onmouseleave } : {},
    el("title", {}, text), el("circle", { cx: x, cy: y, r: 3 + 4 * Math.sqrt(share) }), el("text", { y, ...side }, label));
}
