// Places to type in. What is typed belongs to the visit, so it is there again after Back or a reload.

import { get } from "../core/api.js";
import { button, counted, el, fill, short, soft } from "../core/dom.js";
import { compact } from "../core/iris.js";
import { recall, store } from "../core/storage.js";
import { keep, visit } from "../core/visits.js";

const PAUSE_MS = 120;

const keepDraft = (name, value) => keep({ drafts: { ...visit.kept.drafts, [name]: value } });

export function form(action, ...children) {
  return el("form", { class: "row ask", onsubmit: (event) => (event.preventDefault(), action()) }, children);
}

// `show` takes the value that this visit's result is for.
export function field(name, attributes, tag = "input") {
  const box = el(tag, { autocomplete: "off", ...attributes, oninput: () => keepDraft(name, box.value) });
  box.show = (sent) => {
    const value = visit.kept.drafts?.[name] ?? sent ?? "";
    if (box.value !== value) box.value = value; // which would move the caret, and empty Undo
  };
  return box;
}

// A field for long text. When an example or a link has taken the place of what was typed, `restore` brings it back.
export function editor(name, attributes, run) {
  const key = `typed:${name}`, box = field(name, attributes, "textarea");
  const restore = button("Restore what I typed", () => {
    box.value = recall(key);
    box.dispatchEvent(new Event("input"));
    box.hidden = false;
    box.focus();
  });
  box.addEventListener("input", () => {
    store(key, box.value);
    restore.hidden = true;
  });
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    run();
  });
  function show(sent, example) {
    box.show(sent ?? (recall(key) || example));
    restore.hidden = !recall(key)?.trim() || recall(key) === box.value;
  }
  return { box, restore, show };
}

// What tells a match from the others.
export function aboutMatch({ iri, label, name, degree }, matches) {
  const alias = !label.toLowerCase().includes(name.toLowerCase()) && `also “${short(name)}”`;
  const hasNamesake = matches.some((other) => other.label === label && other.iri !== iri);
  return soft([alias, hasNamesake && short(compact(iri), 80), counted(degree, "link")].filter(Boolean).join(" · "));
}

// A field that suggests entities. Enter is its form's, unless the arrow keys have gone to a suggestion.
export function entityField(name, attributes, onChoice) {
  const id = `${name}-matches`;
  const list = el("ul", { id, class: "card", role: "listbox", "aria-label": "Suggestions", tabindex: -1, hidden: "", onmousedown: (event) => event.preventDefault() });
  const box = field(name, { role: "combobox", maxlength: 2000, spellcheck: "false", "aria-autocomplete": "list", "aria-controls": id, "aria-expanded": "false", onkeydown, onblur: close, ...attributes });
  let matches = [], chosen = -1, timer, asking;

  function offer(found, at = -1) {
    [matches, chosen] = [found, at];
    fill(list, found.map((match, at) =>
      el("li", { id: `${id}-${at}`, role: "option", "aria-selected": at === chosen, onclick: () => choose(match) }, short(match.label), " ", aboutMatch(match, found))));
    list.hidden = !found.length;
    box.setAttribute("aria-expanded", !list.hidden);
    box.setAttribute("aria-activedescendant", list.children[chosen]?.id ?? "");
  }
  function close() {
    clearTimeout(timer);
    asking?.abort();
    offer([]);
  }
  function choose(match) {
    close();
    onChoice(match);
  }
  function suggest() {
    const { signal } = (asking = new AbortController());
    // Sending the form reports whatever makes this fail.
    get("lookup", { text: box.value }, signal).then((found) => signal.aborted || offer(found), () => {});
  }
  function onkeydown(event) {
    const next = { ArrowDown: chosen + 1, ArrowUp: Math.max(chosen, 0) - 1 }[event.key];
    if (event.isComposing) return;
    if (next !== undefined && matches.length) {
      event.preventDefault();
      offer(matches, (next + matches.length) % matches.length);
    } else if (event.key === "Enter" && matches[chosen]) {
      event.preventDefault();
      choose(matches[chosen]);
    } else if (event.key === "Enter" || event.key === "Escape") close();
  }
  box.addEventListener("input", () => {
    close();
    if (box.value.trim()) timer = setTimeout(suggest, PAUSE_MS);
  });
  addEventListener("visit", close);
  return { box, node: el("div", { class: "suggesting" }, box, list) };
}

// A field for one entity. It stands for the suggestion that was chosen, until its text changes.
export function entityChoice(name, attributes) {
  const iriName = `${name}_iri`;
  let iri;
  const { box, node } = entityField(name, attributes, (match) => {
    keepDraft(name, (box.value = match.label));
    keepDraft(iriName, (iri = match.iri));
  });
  box.addEventListener("input", () => keepDraft(iriName, (iri = "")));
  function show() {
    box.show(visit.parameters.get(name));
    iri = visit.kept.drafts?.[iriName] ?? visit.parameters.get(iriName);
  }
  return { box, node, show, parameters: () => ({ [name]: box.value.trim(), ...(iri && { [iriName]: iri }) }) };
}
