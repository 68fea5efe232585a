// Building the page. Strings only ever become text nodes or attribute values, never markup.

const SVG_TAGS = new Set(["svg", "path"]);
const READ_ON = 20_000; // characters; a browser takes seconds to lay out millions

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

export function el(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  return fill(node, children);
}

export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of present(children)) node.append(child);
  return node;
}

export const button = (label, onclick, attributes) => el("button", { type: "button", onclick, ...attributes }, label);
export const card = (title, ...children) => el("section", { class: "card" }, el("h2", {}, title), children);
export const heading = (title, lead) => el("div", {}, el("h1", {}, title), el("p", { class: "lead" }, lead));
export const state = (...message) => el("p", { class: "state" }, message);
export const tag = (text) => el("span", { class: "tag" }, text);
export const news = (text) => el("span", { "data-news": "" }, text); // read out when its result arrives
export const soft = (...text) => el("span", { class: "soft small" }, text);

export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const short = (text, most = 200) => (text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text);

export function size(bytes) {
  const power = Math.min(Math.floor(Math.log10(bytes || 1) / 3), 4);
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${["bytes", "kB", "MB", "GB", "TB"][power]}`;
}

// Text of any length, a part at a time. `ending` follows its last part.
export function clipped(text, most = 300, ending) {
  if (text.length <= most) return [text, ending];
  const shown = el("span", {}, short(text, most));
  const more = button("Show more", readOn, { class: "plain small" });
  function readOn() {
    shown.textContent = short(text, (most += READ_ON));
    if (most >= text.length) more.replaceWith(ending ?? "");
  }
  return [shown, " ", more];
}

export function bar(share) {
  const filled = el("span");
  filled.style.width = percent(share);
  return el("span", { class: "bar", "aria-hidden": "true" }, filled);
}

export function announce(text) {
  document.getElementById("news").textContent = text;
}

export function entitle(subject) {
  document.title = `${short(subject, 60)} · ${document.title}`;
}

// A key handler that moves the focus among `nodes`.
export function arrowsAmong(nodes) {
  return (event) => {
    const at = nodes.indexOf(event.target);
    const next = { ArrowDown: at + 1, ArrowRight: at + 1, ArrowUp: at - 1, ArrowLeft: at - 1, Home: 0, End: nodes.length - 1 }[event.key];
    if (at < 0 || next === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    nodes[next]?.focus();
  };
}
