// The address after # says which view to show, and what is in it.

import { connect } from "./api.js";
import { datasetsView } from "./datasets.js";
import { outlet } from "./dom.js";
import { enrichView } from "./enrich.js";
import { entityView } from "./entity.js";
import { queryView } from "./query.js";

const VIEWS = new Map(Object.entries({ enrich: enrichView, entity: entityView, query: queryView, datasets: datasetsView }));
const page = outlet();
page.removeAttribute("aria-live");
document.querySelector("main").replaceChildren(page);

async function route() {
  const [, wanted, search] = location.hash.match(/^#?([^?]*)\??(.*)/s);
  const name = VIEWS.has(wanted) ? wanted : "enrich";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.textContent} · kbox`;
  }
  await page.show("Loading…", async (signal) => {
    await connect();
    return VIEWS.get(name)(new URLSearchParams(search), signal);
  });
  if (!search) page.querySelector("textarea, input")?.focus();
}

addEventListener("hashchange", route);
route();
