// Text that leaves the page, by a file or by the clipboard.

import { el } from "./dom.js";

const FORMULA = /^[\s"]*[=+\-@＝＋－＠]/;
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

export const BOM = "\uFEFF"; // without it, Excel does not read a file as UTF-8

// An apostrophe keeps a spreadsheet from running text as a formula.
const inert = (text) => (FORMULA.test(text) && !NUMBER.test(text) ? `'${text}` : text);
const quoted = (text) => (/[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

export function delimited(rows, separator = ",") {
  return rows.map((row) => `${row.map((cell) => quoted(inert(String(cell)))).join(separator) || '""'}\r\n`).join("");
}

export function save(name, parts) {
  const href = URL.createObjectURL(new Blob(parts));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Each line is one cell when pasted into a spreadsheet.
export async function copy(lines) {
  const text = lines.map((line) => `${inert(line.replace(/\s+/g, " "))}\n`).join("");
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // A page from another machine, over plain HTTP, has only the old way.
  const focused = document.activeElement, box = document.body.appendChild(el("textarea", { class: "unseen" }, text));
  box.select();
  const isCopied = document.execCommand("copy");
  box.remove();
  focused.focus();
  if (!isCopied) throw new Error("The browser refused.");
}
