// What outlives a reload. It is the tab's own storage, so people's texts leave with the tab.

const known = new Map(), unsaved = new Set();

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
  unsaved.delete(key);
  const text = JSON.stringify(value);
  try {
    while (!fits(key, text)) {
      const [oldest] = Object.keys(sessionStorage).filter((each) => each.startsWith("visit:")).sort();
      if (!oldest) throw new Error("There is no room.");
      recall(oldest);
      sessionStorage.removeItem(oldest);
    }
  } catch {
    if (key.startsWith("typed:")) unsaved.add(key);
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
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
