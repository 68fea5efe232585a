import { get } from "../core/api.js";
import { el, entitle, heading, news, short, state } from "../core/dom.js";
import { entityLink } from "../core/iris.js";
import { outlet } from "../core/outlet.js";
import { address, once, submit, visit } from "../core/visits.js";
import { field, form } from "../parts/fields.js";
import { score } from "../parts/scores.js";

const PAGE = 20;
const PREDICATES = ["profession", "nationality", "type", "genre"];
const EXAMPLES = ["Physicists", "German composers", "Poet + Playwright"];

export function topView() {
  const value = field("value", { "aria-label": "Value", placeholder: "Physicists, or Poet + Playwright…", required: "", maxlength: 2000 });
  const predicate = field("predicate", { "aria-label": "Predicate", list: "predicates", placeholder: PREDICATES[0], class: "minor", maxlength: 2000 });
  const output = outlet();

  function show() {
    const asked = { value: visit.parameters.get("value"), predicate: visit.parameters.get("predicate") || PREDICATES[0] };
    const offset = Math.max(parseInt(visit.parameters.get("offset")) || 0, 0);
    value.show(asked.value);
    predicate.show(visit.parameters.get("predicate"));
    if (!asked.value) {
      output.put(state("Try", EXAMPLES.map((value) => el("a", { href: address("top", { value }) }, value))));
      return value;
    }
    const values = asked.value.split(/\s+\+\s+/).map((each) => ["value", each]);
    const parameters = [...values, ...Object.entries({ predicate: asked.predicate, offset, limit: PAGE + 1, explain: true })];
    entitle(asked.value);
    output.show("Ranking…", async (signal) =>
      ranking(asked, offset, await once("top", () => get("top", parameters, signal))));
  }

  const ask = () => submit({ value: value.value.trim(), ...(predicate.value.trim() && { predicate: predicate.value.trim() }) });
  const node = el("div", { class: "stack" },
    heading("Top entities", "Those of a profession, nationality or type, by their score and their prominence."),
    form(ask, value, predicate, el("datalist", { id: "predicates" }, PREDICATES.map((value) => el("option", { value }))), el("button", { class: "primary" }, "Rank")),
    output);
  return { node, show };
}

function ranking(asked, offset, found) {
  if (!found.length) return state(news(offset ? "There are no more." : `Nothing in these datasets is ${short(asked.value)}.`));
  const page = (label, offset) => el("a", { href: address("top", { ...asked, offset }) }, label);
  const title = (row, at) => [el("span", { class: "place" }, offset + at + 1), " ", entityLink(row.entity, row.subject)];
  return el("section", { class: "card top" },
    el("h2", {}, news(short(`${found[0].predicate}: ${found[0].value}, from 0 to 7`))),
    found.slice(0, PAGE).map((row, at) => score(at, title(row, at), row)),
    el("div", { class: "values hint" }, offset > 0 && page("Previous", Math.max(offset - PAGE, 0)), found.length > PAGE && page("Next", offset + PAGE)));
}
