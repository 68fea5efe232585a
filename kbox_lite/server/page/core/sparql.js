// The endpoints, and their results as they stream in.

import { request, service } from "./api.js";

const LAST_WORDS = '\n\n"<!\0 THIS RESULT IS INCOMPLETE: ';
const CLIPPED = "\n"; // ends a cell that was not kept whole; no cell has one of its own
const ESCAPES = { t: "\t", n: "\n", r: "\r", b: "\b", f: "\f" };
const NOT_SYNTAX = /"""[^]*?"""|'''[^]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|<[^\s<>]*>|#.*/g;

// What can be queried. `kb` names it to the server, which refuses what it does not serve.
export function graphs() {
  const single = Object.entries(service.graphs).map(([id, about]) => ({ ...about, id, kb: service.endpoints[id].split("/").at(-1) }));
  single.sort((a, b) => (b.kind === "rdf") - (a.kind === "rdf") || b.triples - a.triples);
  const union = { kb: single.map((each) => each.kb).sort().join(","), kind: "union" };
  return Object.values(service.endpoints).includes("/sparql") ? [union, ...single] : single;
}

// A result's text, piece by piece. One that is not whole ends in an error.
export async function result(kb, query, accept, signal) {
  const start = performance.now();
  const response = await request("sparql", { method: "POST", headers: { Accept: accept }, body: new URLSearchParams({ kb, query }), signal });
  const reader = response.body.getReader(), decoder = new TextDecoder();

  // A browser drops what it has not yet handed over when a connection breaks, and with it the server's reason.
  function broken() {
    const isLate = performance.now() - start >= 1000 * service.timeout;
    throw new Error(isLate ? `the query ran past this server's limit of ${service.timeout} s` : "the connection to the server broke");
  }
  async function* pieces() {
    try {
      for (let part; !(part = await reader.read().catch(broken)).done; ) {
        const [text, reason] = decoder.decode(part.value, { stream: true }).split(LAST_WORDS);
        yield text;
        if (reason !== undefined) throw new Error(reason);
        await nextTask();
      }
    } finally {
      reader.cancel().catch(() => {});
    }
  }
  return { hasTriples: response.headers.get("Content-Type").includes("n-triples"), pieces: pieces() };
}

// A fast stream always has a piece ready, and would keep the page from drawing, or from hearing Stop. A timer would
// do, but that a hidden tab's are slowed to one a second.
function nextTask() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => (port1.onmessage = () => resolve(port1.close())));
}

// A result as rows of terms, in batches. `columns` is set once the first has come, or `answer` for an ASK.
export async function table(kb, query, signal, longestCell = Infinity) {
  const { hasTriples, pieces } = await result(kb, query, "text/tab-separated-values, application/n-triples", signal);
  const read = { hasTriples, columns: hasTriples ? ["subject", "predicate", "object"] : undefined, batches: batches() };
  async function* batches() {
    let order;
    for await (const rows of lines(pieces, longestCell)) {
      if (!read.columns) {
        const head = rows.shift();
        if (/^(true|false)$/.test(head[0])) read.answer = head[0];
        const names = head.filter((name) => name.startsWith("?")).map((name) => name.slice(1));
        read.columns = inWrittenOrder(names, query);
        order = read.columns.map((name) => names.indexOf(name));
      }
      yield rows.map((cells) => (hasTriples ? triple(cells.join("\t")) : order.map((at) => cells[at])).map(term));
    }
  }
  return read;
}

async function* lines(pieces, longestCell) {
  let cells = [], cell = "";
  for await (const piece of pieces) {
    const rows = [];
    for (const part of piece.split(/([\t\n])/)) {
      if (part === "\t" || part === "\n") {
        cells.push(cell.length > longestCell ? cell.slice(0, longestCell) + CLIPPED : cell);
        cell = "";
        if (part === "\n") rows.push(cells.splice(0));
      } else if (cell.length <= longestCell) cell += part;
    }
    if (rows.length) yield rows;
  }
  if (cell) yield [[...cells, cell]];
}

// SPARQL leaves the order of the columns of `SELECT *` open, and people expect the one in which they wrote them.
function inWrittenOrder(names, query) {
  const syntax = query.replace(NOT_SYNTAX, " ");
  const [, star] = syntax.match(/(?<![\w:?$])SELECT\s*(?:DISTINCT|REDUCED)?\s*(\*?)/i) ?? [];
  const written = [...syntax.matchAll(/[?$]([\p{L}\p{M}\p{N}_]+)/gu)].map(([, name]) => name);
  return star ? names.toSorted((a, b) => written.indexOf(a) - written.indexOf(b)) : names;
}

function triple(line) {
  const [start, subject, predicate] = line.match(/^(\S*) ?(\S*) ?/);
  return [subject, predicate, line.slice(start.length, line.endsWith(CLIPPED) ? undefined : -" .".length)];
}

function term(text) {
  const isClipped = text.endsWith(CLIPPED);
  if (/^<[^<]/.test(text) && !isClipped) return { value: text.slice(1, -1), isIri: true };
  if (!text.startsWith('"')) return { value: text, isClipped };
  const end = isClipped ? -1 : text.lastIndexOf('"');
  const value = text.slice(1, end).replace(/\\(?:u([0-9A-F]{4})|(.))/gi, (_, code, letter) => (code ? String.fromCharCode(parseInt(code, 16)) : (ESCAPES[letter] ?? letter)));
  return { value, isClipped, language: !isClipped && text[end + 1] === "@" && text.slice(end + 2) };
}
