// A query's result: its first rows as a table, and the whole as a file.

import { labelsOf } from "../core/api.js";
import { button, card, clipped, counted, el, news, number, short, size, soft, state } from "../core/dom.js";
import { compact, entityLink } from "../core/iris.js";
import { failure, outlet } from "../core/outlet.js";
import { BOM, delimited, save } from "../core/saving.js";
import { result, table } from "../core/sparql.js";

const MOST_ROWS = 500, MOST_CELLS = 5000, LONGEST_CELL = 20_000;
const exact = (type) => async (kb, query, signal) => (await result(kb, query, type, signal)).pieces;
const FORMATS = {
  solutions: { csv: spreadsheet(","), tsv: spreadsheet("\t"), json: exact("application/sparql-results+json") },
  triples: { ttl: exact("text/turtle"), nt: exact("application/n-triples"), jsonld: exact("application/ld+json") },
};

// Reading stops once there is enough to show. `cut` says why the server stopped before that.
export async function firstRows(kb, query, signal) {
  const start = performance.now(), read = await table(kb, query, signal, LONGEST_CELL);
  let rows = [], most = MOST_ROWS, cut;
  try {
    for await (const batch of read.batches) {
      most = Math.min(MOST_ROWS, Math.ceil(MOST_CELLS / read.columns.length));
      if ((rows = rows.concat(batch)).length > most) break;
    }
  } catch (error) {
    if (!rows.length || signal.aborted) throw error;
    cut = error.message;
  }
  const seconds = (performance.now() - start) / 1000, hasMore = rows.length > most;
  rows = rows.slice(0, most);
  const labels = await labelsOf(rows.flat().filter((term) => term.isIri).map((term) => term.value), signal);
  signal.throwIfAborted();
  return { ...read, rows, labels, seconds, hasMore, cut };
}

export function results(kb, query, { answer, hasTriples, columns, rows, labels, seconds, hasMore, cut }) {
  const source = kb.replaceAll(",", " + ");
  if (answer) return card(`The answer from ${source}`, el("p", { class: "answer" }, news(answer)));
  if (!rows.length) return state(news(`The query has no results in ${source}.`));
  const saving = outlet();
  const downloads = Object.entries(FORMATS[hasTriples ? "triples" : "solutions"]).map(([ending, open]) => {
    const download = () => saving.show("Downloading…", (signal, report) => saved(`results.${ending}`, open(kb, query, signal), report));
    return button(ending.toUpperCase(), download, { "aria-label": `Download ${ending.toUpperCase()}` });
  });
  const extent = hasMore || cut ? `The first ${number(rows.length)} rows` : counted(rows.length, "row");
  return [
    cut && failure(`This result is incomplete: ${cut}.`),
    el("div", { class: "row small" },
      el("span", { class: "soft" }, news(`${extent} from ${source} in ${seconds.toFixed(2)} s`)),
      el("span", { class: "row push" }, el("span", { class: "soft" }, "Download"), downloads)),
    el("div", { class: "brief" }, saving),
    el("div", { class: "card scroll", "data-pane": "rows", tabindex: 0, role: "region", "aria-label": "Rows" }, el("table", { class: "rows" },
      el("thead", {}, el("tr", {}, columns.map((name) => el("th", { scope: "col" }, short(name))))),
      el("tbody", {}, rows.map((row) => el("tr", {}, row.map((term) => el("td", {}, cell(term, labels)))))))),
  ];
}

function cell({ value, isIri, isClipped, language }, labels) {
  if (isIri) return [entityLink(value, labels.get(value)), el("div", { class: compact(value) === value ? "soft small" : "soft small prefixed" }, short(compact(value)))];
  return clipped(value, 300, isClipped ? soft("… A download has the rest.") : language && soft(` @${language}`));
}

// The endpoint's own CSV is exact, so a spreadsheet would run any formula in it.
function spreadsheet(separator) {
  return async function* (kb, query, signal) {
    const read = await table(kb, query, signal);
    let head;
    for await (const rows of read.batches) {
      if (!head) yield (head = BOM + delimited([read.columns], separator));
      yield delimited(rows.map((row) => row.map((term) => term.value)), separator);
    }
  };
}

async function saved(name, opening, report) {
  const parts = [];
  let bytes = 0;
  try {
    for await (const piece of await opening) {
      parts.push(new Blob([piece])); // which the browser may keep on disk
      report(`Downloading… ${size((bytes += parts.at(-1).size))}`);
    }
  } catch (error) {
    throw new Error(`The download failed, and nothing was saved: ${error.message}`);
  }
  save(name, parts);
  return state(news(`Downloaded ${name} (${size(bytes)}).`));
}
