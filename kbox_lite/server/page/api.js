// Talking to the server.

export async function checked(response) {
  if (response.ok) return response;
  const text = await response.text();
  const detail = response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text).detail : text;
  throw new Error(detail);
}

export async function get(name, parameters = {}, signal) {
  return (await checked(await fetch(`api/${name}?${new URLSearchParams(parameters)}`, { signal }))).json();
}

export async function post(name, body, signal) {
  const headers = { "Content-Type": "application/json" };
  return (await checked(await fetch(`api/${name}`, { method: "POST", headers, body: JSON.stringify(body), signal }))).json();
}

export let service, datasets;

export async function connect() {
  if (!service) [service, datasets] = await Promise.all([get("service"), get("datasets")]);
}

export function compact(iri) {
  const fitting = Object.entries(service.prefixes).filter(([, namespace]) => iri.startsWith(namespace));
  const [prefix, namespace] = fitting.sort((a, b) => b[1].length - a[1].length)[0] ?? [];
  return prefix ? `${prefix}:${iri.slice(namespace.length)}` : iri;
}
