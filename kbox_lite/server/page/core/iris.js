// IRIs, as people read them and as links.

import { service } from "./api.js";
import { el, short } from "./dom.js";
import { address } from "./visits.js";

// These are the characters that can stand between a query's angle brackets.
export const isIri = (text) => /^[a-z][a-z0-9+.-]*:[^\0- <>"{}|^`\\]*$/i.test(text);
export const isWeb = (iri) => /^https?:\/\//i.test(iri);

export function compact(iri) {
  const fitting = Object.entries(service.prefixes).filter(([, namespace]) => iri.startsWith(namespace));
  const [prefix, namespace] = fitting.sort((a, b) => b[1].length - a[1].length)[0] ?? [];
  return prefix ? `${prefix}:${iri.slice(namespace.length)}` : iri;
}

// The part that tells an IRI from its neighbours.
export function localName(iri) {
  const name = iri.split(/[/#:]/).findLast(Boolean) ?? iri;
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

export const shortName = (iri) => (compact(iri) === iri ? localName(iri) : compact(iri));

// A link to the page's own view of an IRI. Anything else, such as a blank node or a phrase, is just its label.
export function entityLink(iri, label = localName(iri)) {
  return isIri(iri) ? el("a", { href: address("entity", { iri }), title: short(iri) }, short(label)) : el("span", {}, short(label));
}
