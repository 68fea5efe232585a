// Finding an entity, by its name or by the words about it; and the entity that was found.

import { get } from "../core/api.js";
import { card, el, entitle, heading, short, soft, state, tag } from "../core/dom.js";
import { entityLink, isIri } from "../core/iris.js";
import { outlet } from "../core/outlet.js";
import { address, once, open, submit, visit } from "../core/visits.js";
import { entity } from "../parts/entity.js";
import { aboutMatch, entityField, form } from "../parts/fields.js";

export function searchView() {
  const attributes = { type: "search", "aria-label": "Search", placeholder: "A name, or a few words…", required: "" };
  const { box, node: suggesting } = entityField("text", attributes, ({ iri }) => open(address("entity", { iri })));
  const title = heading("Search", "Entities by their names, and by what the datasets say about them.");
  const output = outlet();

  function show() {
    const iri = visit.parameters.get("iri"), text = visit.parameters.get("text");
    box.show(text);
    title.hidden = Boolean(iri);
    if (iri) output.show("Loading…", (signal) => entity(iri, signal));
    else if (text) output.put(found(text));
    else output.put(state("Search for a person, a place or anything else."));
    return iri || text ? undefined : box;
  }

  const ask = () => submit({ text: box.value.trim() });
  return { node: el("div", { class: "stack" }, title, form(ask, suggesting, el("button", { class: "primary" }, "Search")), output), show };
}

function found(text) {
  const listing = (items, none) => (items.length ? el("ol", { class: "listing" }, items) : state(none));
  const names = outlet().show("Looking…", async (signal) => {
    const matches = await once("names", () => get("lookup", { text }, signal));
    const spelled = isIri(text) && text.includes("/") && !matches.length ? [el("li", {}, entityLink(text, text))] : [];
    const caveat = matches[0]?.exact === false && soft("Nothing has just that name. These are near it:");
    return [caveat, listing([...spelled, ...matches.map((match) => el("li", {}, entityLink(match.iri, match.label), aboutMatch(match, matches)))], "Nothing has a name like that.")];
  });
  const pages = outlet().show("Searching…", async (signal) => {
    const hits = await once("pages", () => get("search", { text, limit: 20 }, signal));
    return listing(hits.map(({ iri, label, snippet, source }) =>
      el("li", {}, el("div", { class: "row" }, entityLink(iri ?? "", label), tag(source)), el("span", { class: "soft" }, stressed(short(snippet ?? "", 500), text)))), "No text has these words.");
  });
  entitle(text);
  return el("div", { class: "columns" }, card("By name", names), card("In the text", pages));
}

// The snippet, with the words that begin as the search's do in bold. Short words are mostly "of" and "the".
function stressed(snippet, text) {
  const WORD = /([\p{L}\p{M}\p{N}]+)/u, start = (word) => word.slice(0, 6).toLowerCase().replace(/s$/, "");
  const wanted = new Set(text.split(WORD).filter((part, at) => at % 2 && part.length > 3).map(start));
  return snippet.split(WORD).map((part) => (wanted.has(start(part)) ? el("strong", {}, part) : part));
}
