import { get } from "../core/api.js";
import { counted, el, entitle, heading, news, short, state, tag } from "../core/dom.js";
import { outlet } from "../core/outlet.js";
import { once, submit, visit } from "../core/visits.js";
import { chain, exports, withFullStop } from "../parts/facts.js";
import { entityChoice, form } from "../parts/fields.js";

export function connectView() {
  const choices = [["first", "From"], ["second", "To"]].map(([name, label]) => entityChoice(name, { "aria-label": label, placeholder: `${label}…`, required: "" }));
  const output = outlet();

  function show() {
    for (const choice of choices) choice.show();
    const [first, second] = ["first", "second"].map((name) => ({ label: visit.parameters.get(name), iri: visit.parameters.get(`${name}_iri`) }));
    if (first.label && second.label) {
      const ends = { first: first.iri ? `<${first.iri}>` : first.label, second: second.iri ? `<${second.iri}>` : second.label, top: 10 };
      entitle(`${first.label} and ${second.label}`);
      output.show("Looking for paths…", async (signal) => paths(first, second, await once("paths", () => get("connect", ends, signal))));
    } else output.put(state("Name two people, places or anything else."));
    return choices.find((choice) => !choice.box.value)?.box;
  }

  const ask = () => submit({ ...choices[0].parameters(), ...choices[1].parameters() });
  const node = el("div", { class: "stack" },
    heading("How are they connected?", "The most telling paths between two entities."),
    form(ask, choices.map((choice) => choice.node), el("button", { class: "primary" }, "Connect")),
    output);
  return { node, show };
}

function paths(first, second, facts) {
  if (!facts.length) return state(news(`No short path joins ${short(first.label)} and ${short(second.label)} in these datasets.`));
  return el("section", { class: "card" },
    el("div", { class: "row head" }, el("h2", {}, news(counted(facts.length, "path"))), exports(facts, "paths")),
    el("ol", { class: "listing paths" }, facts.map((fact) =>
      el("li", {}, chain(fact, first), el("div", { class: "row" }, el("span", { class: "soft" }, short(withFullStop(fact.sentence), 1000)), fact.sources.map(tag))))));
}
