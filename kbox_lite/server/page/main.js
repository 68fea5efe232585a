// Shows the view that the address names. A view is made once, and has a `node` and a `show` for each visit.

import { hasServerChanged } from "./core/api.js";
import { outlet } from "./core/outlet.js";
import { onVisit, visit, visitAgain } from "./core/visits.js";
import { connectView } from "./views/connect.js";
import { datasetsView } from "./views/datasets.js";
import { enrichView } from "./views/enrich.js";
import { queryView } from "./views/query.js";
import { searchView } from "./views/search.js";
import { topView } from "./views/top.js";

const views = { enrich: enrichView(), entity: searchView(), connect: connectView(), top: topView(), query: queryView(), datasets: datasetsView() };
const main = document.querySelector("main");

function show() {
  const view = views[visit.view], isOther = main.firstChild !== view.node;
  for (const link of document.querySelectorAll("nav a")) {
    if (link.hash === `#${visit.view}`) {
      link.setAttribute("aria-current", "page");
      document.title = `${link.textContent} · kbox`;
    } else link.removeAttribute("aria-current");
  }
  if (isOther) main.replaceChildren(view.node);
  const toFill = view.show();
  if (isOther || !document.activeElement.matches("main *") || !document.activeElement.offsetParent) (toFill ?? main).focus({ preventScroll: true });
}

async function noticeRestart() {
  // A server that is away is reported by the request that needs it.
  if (await hasServerChanged().catch(() => false)) visitAgain();
}

const starting = outlet();
main.replaceChildren(starting);
starting.show("Loading…", async (signal) => {
  await hasServerChanged();
  signal.throwIfAborted();
  onVisit(Object.keys(views), show);
  for (const event of ["visit", "focus"]) addEventListener(event, noticeRestart);
});
