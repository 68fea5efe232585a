// A place that shows that a job is running, and then its result or its failure.

import { announce, button, el, fill, short, state } from "./dom.js";
import { restorePanes, visit } from "./visits.js";

const PATIENCE = "The first request of a kind can take minutes, while the server builds an index.";

export function outlet() {
  const node = el("div", { class: "stack outlet" });
  let running;

  // Shows this, in place of any job.
  node.put = (...content) => {
    running?.abort();
    node.ariaBusy = "false";
    if (node.contains(document.activeElement)) {
      node.tabIndex = -1;
      node.focus({ preventScroll: true });
    }
    return fill(node, content);
  };

  // `job` gets a signal, which says that it is no longer wanted, and a function by which to change `message`.
  node.show = (message, job) => {
    const again = (label) => button(label, () => node.show(message, job));
    const doing = el("span", { class: "loading" }, message);
    const stop = button("Stop", () => node.put(state("Stopped.", again("Start again"))));
    node.put(el("p", { class: "state waiting" }, doing, stop, el("span", { class: "patience small" }, PATIENCE)));
    node.ariaBusy = "true";
    running = new AbortController();
    const signal = visit ? AbortSignal.any([running.signal, visit.signal]) : running.signal;
    job(signal, (text) => (doing.textContent = text))
      .catch((error) => failure(error.message, !(error.status < 500) && again("Try again")))
      .then((content) => {
        if (signal.aborted) return;
        running = undefined;
        restorePanes(node.put(content));
        if (node.querySelector("[data-news]")) announce(node.querySelector("[data-news]").textContent);
      });
    return node;
  };
  return node;
}

// The lines after a message's first point into a query, so they keep their columns.
export function failure(message, ...remedies) {
  const [cause, ...pointer] = short(message, 3000).split("\n");
  return el("div", { class: "error", role: "alert" },
    el("div", {}, el("p", {}, cause), pointer.length > 0 && el("pre", {}, pointer.join("\n"))),
    remedies);
}
