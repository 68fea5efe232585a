// Ranked facts: the steps behind one, and a list of them to take away.

import { announce, button, el, short } from "../core/dom.js";
import { entityLink } from "../core/iris.js";
import { BOM, copy, delimited, save } from "../core/saving.js";

const COLUMNS = ["sentence", "kind", "score", "subject_label", "predicate_label", "object_label", "subject", "predicate", "object", "sources"];

export const withFullStop = (sentence) => sentence.replace(/[^.!?"”…]$/u, "$&."); // a triple's has none

const endsOf = (step) => [{ iri: step.subject, label: step.subject_label }, { iri: step.object, label: step.object_label }];
const isSame = (one, other) => one.iri === other.iri || one.label === other.label;

// The entities along a fact's path, with an arrow for each step. A step may be stored against the path's direction.
export function chain(fact, start) {
  const stop = ({ iri, label }) => el("span", { class: "stop" }, iri === label ? short(label) : entityLink(iri, label));
  if (fact.kind !== "triple") return el("div", { class: "chain" }, stop(endsOf(fact)[0]));
  const steps = fact.path ?? [fact], [subject, object] = endsOf(steps[0]);
  const startsBackwards = steps[1] ? endsOf(steps[1]).some((end) => isSame(end, subject)) : start && isSame(start, object);
  let here = startsBackwards ? object : subject;
  return el("div", { class: "chain" }, stop(here), steps.map((step) => {
    const [from, to] = endsOf(step), isBackwards = isSame(here, to) && !isSame(here, from);
    here = isBackwards ? from : to;
    return [el("span", { class: isBackwards ? "step backwards" : "step", title: short(step.sentence) }, short(step.predicate_label)), stop(here)];
  }));
}

export function exports(facts, name) {
  const download = (ending, text) => button(ending.toUpperCase(), () => save(`${name}.${ending}`, [text()]), { "aria-label": `Download ${ending.toUpperCase()}` });
  const copier = button("Copy", async () => {
    const lines = facts.map(({ sentence, sources }) => `${withFullStop(sentence)} [${sources.join(", ")}]`);
    announce((copier.textContent = await copy(lines).then(() => "Copied", () => "The browser refused to copy")));
  }, { onblur: () => (copier.textContent = "Copy") });
  return el("span", { class: "row small push" },
    copier,
    download("csv", () => BOM + delimited([COLUMNS, ...facts.map((fact) => COLUMNS.map((column) => fact[column]))])),
    download("json", () => JSON.stringify(facts.map(({ edges, ...fact }) => fact), null, 2)));
}
