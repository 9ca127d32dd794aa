// Rates, the lens and every node's diagnostics.

import { $, element, fillList, hasChanged, sentence } from "./page.js";

const nodeRows = new Map();

export function showHealth({ rates, validShare, delay, lens, nodes }) {
  const centimetres = (metres) => (metres === null ? "?" : (100 * metres).toFixed(1));
  fillList($("readings"), [
    ...Object.entries(rates)
      .filter(([name, rate]) => rate || name === "gaze")
      .map(([name, rate]) => [sentence(name), `${rate.toFixed(0)} Hz`]),
    ["Valid gaze", validShare === null ? "–" : `${(100 * validShare).toFixed(0)} %`],
    ["Delay", delay === null ? "–" : `${delay.toFixed(2)} s`],
    ...(lens ? [[`Focus (${lens.mode})`, `${centimetres(lens.focus)} cm, eye at ${centimetres(lens.subject)}`]] : []),
  ]);
  for (const { name, level, message, values } of nodes) {
    // Rows are kept, so that one that was opened stays open.
    if (!nodeRows.has(name)) nodeRows.set(name, element("details", {}, element("summary"), element("dl")));
    const row = Object.assign(nodeRows.get(name), { className: level });
    row.firstChild.textContent = level === "ok" || !message ? name : `${name}: ${message}`;
    fillList(row.lastChild, values);
  }
  const names = nodes.map(({ name }) => name);
  if (hasChanged("nodes", names)) $("nodes").replaceChildren(...names.map((name) => nodeRows.get(name)));
}

export function doubtHealth() {
  fillList($("readings"), []);
  for (const row of nodeRows.values()) row.className = "unheard";
}
