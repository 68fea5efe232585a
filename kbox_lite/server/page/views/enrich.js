import { post } from "../core/api.js";
import { button, el, heading, state } from "../core/dom.js";
import { outlet } from "../core/outlet.js";
import { go, once, submit, visit } from "../core/visits.js";
import { background } from "../parts/background.js";
import { editor } from "../parts/fields.js";

const KINDS = { triple: "Triples", definition: "Definitions", sentence: "Sentences" };
const TOPS = [10, 25, 50];
const EXAMPLE = `Einstein and Bohr clash in Brussels

Albert Einstein spent the week of the Solvay Conference inventing objections to quantum mechanics, and each evening Niels Bohr answered them. Werner Heisenberg sided with the Danish physicist. Marie Curie, who had come from Paris, was the only woman there.`;

export function enrichView() {
  const input = editor("article", { rows: 9, "aria-label": "Article", placeholder: "Paste an article, or ask a question…" }, run);
  const title = heading("What does this text take for granted?", "The background that its writer left out, from the datasets on this machine.");
  const enrich = button("Enrich", run, { class: "primary", title: "Ctrl+Enter" });
  const edit = button("Edit the text", () => (setEditing(true), input.box.focus()), { class: "primary" });
  const kinds = Object.keys(KINDS).map((value) => el("input", { type: "checkbox", value, onchange: adjust }));
  const top = el("select", { "aria-label": "How many facts", onchange: adjust }, TOPS.map((value) => el("option", { value }, `Up to ${value}`)));
  const output = outlet();
  const options = () => ({ top: Number(top.value), kinds: kinds.filter((box) => box.checked).map((box) => box.value) });

  // The marked text takes the editor's place, so that the facts and their words fit in the window together.
  function setEditing(isEditing) {
    input.box.hidden = enrich.hidden = !isEditing;
    edit.hidden = isEditing;
    title.classList.toggle("unseen", !isEditing);
  }
  function run() {
    const { text } = visit.kept;
    if (input.box.value.trim()) submit({}, { text: input.box.value, options: options(), scroll: 0 }, text === undefined || text === input.box.value);
    else input.box.focus();
  }
  function adjust() {
    go({}, { ...visit.kept, options: options(), held: undefined }, true);
  }
  function show() {
    const { text, drafts, options: chosen = { top: TOPS[0], kinds: Object.keys(KINDS) } } = visit.kept;
    top.value = chosen.top;
    for (const box of kinds) box.checked = chosen.kinds.includes(box.value);
    input.show(text);
    setEditing(text === undefined || drafts?.article !== undefined);
    if (text === undefined) output.put();
    else if (!chosen.kinds.length) output.put(state("Tick at least one kind of fact."));
    else output.show("Reading…", (signal) => read(text, chosen, signal));
    return input.box.hidden ? undefined : input.box;
  }
  async function read(text, chosen, signal) {
    try {
      const ranking = await once("ranking", () => post("rank", { text, explain: true, ...chosen }, signal));
      const entities = await once("entities", () => post("link", { text }, signal));
      return background(text, ranking, entities);
    } catch (error) {
      if (!signal.aborted) setEditing(true);
      throw error;
    }
  }

  input.restore.addEventListener("click", () => setEditing(true));
  const node = el("div", { class: "stack" },
    title,
    input.box,
    el("div", { class: "row" },
      enrich, edit, button("Try an example", () => go({}, { text: EXAMPLE, options: options(), scroll: 0 })), input.restore,
      el("div", { class: "row small push options", role: "group", "aria-label": "Facts to show" }, kinds.map((box) => el("label", {}, box, KINDS[box.value])), top)),
    output);
  return { node, show };
}
