// What outlives a reload. It is the tab's own storage, so people's texts leave with the tab.

const PAUSE_MS = 200;
const known = new Map(), unsaved = new Set();
let timer;

export function recall(key) {
  try {
    if (!known.has(key)) known.set(key, JSON.parse(sessionStorage.getItem(key)));
  } catch {
    // The browser allows no storage.
  }
  return known.get(key) ?? undefined;
}

export function store(key, value) {
  known.set(key, value);
  unsaved.add(key);
  clearTimeout(timer);
  timer = setTimeout(flush, PAUSE_MS); // a long text takes too long to save at each key
}

export function flush() {
  for (const key of unsaved) if (save(key, JSON.stringify(known.get(key))) || !key.startsWith("typed:")) unsaved.delete(key);
}

// The oldest visits make room.
function save(key, text) {
  try {
    while (!fits(key, text)) {
      const [oldest] = Object.keys(sessionStorage).filter((each) => each.startsWith("visit:")).sort();
      if (!oldest) return false;
      recall(oldest);
      sessionStorage.removeItem(oldest);
    }
    return true;
  } catch {
    return false;
  }
}

function fits(key, text) {
  try {
    sessionStorage.setItem(key, text);
    return true;
  } catch {
    return false;
  }
}

// Typed text that could not be saved makes the browser ask before it leaves.
addEventListener("beforeunload", (event) => {
  flush();
  if (unsaved.size) event.preventDefault();
});
