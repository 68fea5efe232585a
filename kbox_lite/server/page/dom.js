// Building the page. Strings only ever become text nodes or attribute values, never markup.

const SVG_TAGS = new Set(["svg", "g", "path", "circle", "text", "title"]);

export function el(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

export const card = (title, ...children) => el("section", { class: "card" }, el("h2", {}, title), children);
export const state = (message) => el("p", { class: "state" }, message);
export const tag = (text) => el("span", { class: "tag" }, text);
export const isWeb = (iri) => /^https?:\/\//i.test(iri);
export const address = (view, parameters) => `#${view}?${new URLSearchParams(parameters)}`;

export function bar(share) {
  const fill = el("div");
  fill.style.width = `${100 * share}%`;
  return el("div", { class: "bar", "aria-hidden": "true" }, fill);
}

export function entityLink(iri, label) {
  return el(isWeb(iri) ? "a" : "span", isWeb(iri) ? { href: address("entity", { iri }), title: iri } : { title: iri }, label);
}

export function onShortcut(action) {
  return (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      action();
    }
  };
}

// A place that shows that a job is running, and then its result or its failure. A newer job cancels an older one.
export function outlet(...initial) {
  const node = el("div", { class: "stack", "aria-live": "polite" }, initial);
  let running;
  node.cancel = () => running?.abort();
  node.show = async (message, job) => {
    node.cancel();
    const { signal } = (running = new AbortController());
    node.replaceChildren(el("p", { class: "state loading" }, message));
    let content;
    try {
      content = await job(signal);
    } catch (error) {
      const cause = error instanceof TypeError ? "The server's answer did not arrive, or was cut short." : error.message;
      content = el("pre", { class: "error", role: "alert" }, cause);
    }
    if (!signal.aborted) node.replaceChildren(...[content].flat().filter(Boolean));
  };
  return node;
}
