// A visit is one entry of the browser's history. Its address has what can be shared. `kept` has the rest: an article,
// what was typed and not yet sent, what is open, and how far the reader had scrolled.

import { flush, recall, store } from "./storage.js";

const VISITS_WITH_ANSWERS = 30;
const answers = new Map();
let views, show, leaving, made = 0;

export let visit;

export const address = (view, parameters) => `#${view}?${new URLSearchParams(parameters)}`.replace(/\?$/, "");

// Calls `listener` now, and for each later visit. The first of `names` is the view that an unknown address gets.
export function onVisit(names, listener) {
  [views, show] = [names, listener];
  history.scrollRestoration = "manual";
  addEventListener("popstate", () => (leave(), arrive()));
  addEventListener("pagehide", () => (keepPlace(), flush()));
  addEventListener("click", follow);
  arrive();
}

export function keep(changes) {
  store(visit.id, Object.assign(visit.kept, changes));
}

// Goes on to another visit to this view, in the same place on the screen.
export function go(parameters, kept = {}, replace = false) {
  leave();
  history[replace ? "replaceState" : "pushState"](newState({ scroll: scrollY, ...kept }), "", address(visit.view, parameters));
  arrive();
}

// The same for a form, whose drafts are now sent: Back shows the form as it was for this visit's result.
export function submit(parameters, kept, replace = address(visit.view, parameters) === location.hash) {
  keep({ drafts: {} });
  go(parameters, kept, replace);
}

export function open(hash) {
  leave();
  history[hash === location.hash ? "replaceState" : "pushState"](null, "", hash);
  arrive();
}

// Spells this visit's address in another way.
export function amend(parameters) {
  history.replaceState(history.state, "", address(visit.view, parameters));
}

// Shows this visit anew, since the server's answers may now differ.
export function visitAgain() {
  leave();
  answers.clear();
  arrive();
}

// Asks once for each visit, so that Back is immediate.
export async function once(key, ask) {
  const { answers: known, signal } = visit;
  if (known.has(key)) return known.get(key);
  const answer = await ask();
  if (!signal.aborted) known.set(key, answer);
  return answer;
}

export const isOpen = (key) => Boolean(visit.kept.open?.[key]);
export const setOpen = (key, on) => keep({ open: { ...visit.kept.open, [key]: on } });

// Scrolls the panes within `node` to where they were.
export function restorePanes(node) {
  for (const pane of node.querySelectorAll("[data-pane]")) {
    const place = visit.kept.panes?.[pane.dataset.pane];
    if (place) pane.scrollTo({ left: place[0], top: place[1], behavior: "instant" });
  }
}

function follow(event) {
  const hash = event.target.closest("a[href^='#']")?.getAttribute("href");
  if (!hash || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  if (hash !== `#${visit.view}`) open(hash);
}

function newState(kept) {
  const id = `visit:${Date.now()}:${made++}`;
  store(id, kept);
  return { id };
}

function keepPlace() {
  const panes = [...document.querySelectorAll("[data-pane]")].map((pane) => [pane.dataset.pane, [pane.scrollLeft, pane.scrollTop]]);
  keep({ scroll: scrollY, panes: { ...visit.kept.panes, ...Object.fromEntries(panes) } });
}

function leave() {
  keepPlace();
  leaving.abort();
}

function whereNow() {
  const [, name, search] = location.hash.match(/^#?([^?]*)\??(.*)/s);
  return { view: views.includes(name) ? name : views[0], search };
}

// A new entry of the history. If it names only a view, it goes on from where the reader left that view.
function begin() {
  const { view, search } = whereNow();
  const last = search ? undefined : recall(`last:${view}`);
  history.replaceState(newState({ ...recall(last?.id) }), "", last?.hash);
  if (answers.has(last?.id)) answers.set(history.state.id, answers.get(last.id));
}

function arrive() {
  if (!history.state?.id) begin();
  const { id } = history.state, { view, search } = whereNow();
  if (!answers.has(id)) answers.set(id, new Map());
  leaving = new AbortController();
  visit = { id, view, parameters: new URLSearchParams(search), kept: recall(id) ?? {}, answers: answers.get(id), signal: leaving.signal };
  if (answers.size > VISITS_WITH_ANSWERS) answers.delete(answers.keys().next().value);
  const top = visit.kept.scroll ?? 0;
  document.body.style.minHeight = `calc(${top}px + 100vh)`; // room for the place, until the results fill it
  show();
  scrollTo(0, top);
  store(`last:${view}`, { id, hash: address(view, whereNow().search) });
  dispatchEvent(new Event("visit"));
}
