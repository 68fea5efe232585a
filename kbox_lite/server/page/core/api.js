// Talking to the server. Every failure becomes an Error whose message is for the reader.

const AWAY = "The server did not answer. Check that kbox serve is still running.";

export let service;

export async function request(path, options) {
  const response = await fetch(path, options).catch(() => Promise.reject(new Error(AWAY)));
  if (response.ok) return response;
  const status = `${response.status} ${response.statusText}`.trim();
  const reason = (await reasonIn(response).catch(() => "")) || `The server answered ${status}, and gave no reason.`;
  throw Object.assign(new Error(reason), { status: response.status });
}

async function reasonIn(response) {
  const type = response.headers.get("Content-Type") ?? "";
  if (type.includes("json")) return (await response.json()).detail.trim();
  return type.includes("html") ? "" : (await response.text()).trim(); // a proxy's page is not for us to show
}

async function call(path, options) {
  const response = await request(`api/${path}`, options);
  return response.json().catch(() => Promise.reject(new Error("The server's answer was cut short, or is not JSON.")));
}

export const get = (name, parameters, signal) => call(`${name}?${new URLSearchParams(parameters)}`, { signal });

export function post(name, body, signal) {
  return call(name, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal });
}

// Labels only adorn a result, so it is shown without them too.
export async function labelsOf(iris, signal) {
  const labels = iris.length ? await post("labels", { iris: [...new Set(iris)] }, signal).catch(() => ({})) : {};
  return new Map(Object.entries(labels));
}

// Brings `service` up to date. It needs no worker, so it comes at once while the models load.
export async function hasServerChanged() {
  const current = await get("service"), hasChanged = current.started !== service?.started;
  service = current;
  return hasChanged;
}
