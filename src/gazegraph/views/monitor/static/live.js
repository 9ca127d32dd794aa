// The live page: asks for the graph's state while it is visible, and shows it.

import { forgetPoints, showCalibration } from "./calibration.js";
import { drawMap, drawTrace, TRACE_SECONDS } from "./charts.js";
import { $, ask, element, fillList, hasChanged, onClick, reporting, sentence, showOffline, sleep } from "./page.js";
import { refreshPictures } from "./pictures.js";
import { isPresenting } from "./stimuli.js";

const LISTED_LOOKS = 5;
let overview = null;
let stamp = "0";
let samples = [];
let looks = [];

async function repeat(seconds, work) {
  for (;;) {
    const pause = sleep(seconds);
    if (!document.hidden || isPresenting()) await work().catch(goOffline);
    await pause;
  }
}

function goOffline(error) {
  overview = null;
  showOffline(error);
  showRecording(null);
  setPill($("status"), "Not connected");
}

function setPill(pill, text, tone = "") {
  if (pill.textContent !== text) pill.textContent = text;
  pill.className = `pill ${tone}`;
}

function showRecording(session) {
  const on = Boolean(session?.recording);
  const text = on ? "● Recording" : session ? "Not recording" : "Recording unknown";
  setPill($("recording"), text, on ? "live" : "");
  document.body.classList.toggle("recording", on);
  document.title = `${on ? "● REC " : ""}gazegraph monitor`;
}

let sessionId;
function showSession({ session, terms }) {
  showRecording(session);
  if (session && session.id !== sessionId) {
    if (sessionId !== undefined) forgetPoints();
    [sessionId, samples, looks] = [session.id, [], []];
  }
  $("participant-now").textContent = session?.participant ?? "";
  $("record").textContent = session?.recording ? "Stop recording" : "Record";
  Object.assign($("bag"), { textContent: session?.bag ? `Into ${session.bag.split("/").slice(-2).join("/")}` : "", title: session?.bag ?? "" });
  $("terms").textContent = terms?.attribution ?? "";
}

const nodeRows = new Map();
function showHealth({ rates, validShare, lens, nodes }) {
  const centimetres = (metres) => (metres === null ? "?" : (100 * metres).toFixed(1));
  fillList($("readings"), [
    ...Object.entries(rates)
      .filter(([name, rate]) => rate || name === "gaze")
      .map(([name, rate]) => [sentence(name), `${rate.toFixed(0)} Hz`]),
    ["Valid gaze", validShare === null ? "–" : `${(100 * validShare).toFixed(0)} %`],
    ...(lens ? [[`Focus (${lens.mode})`, `${centimetres(lens.focus)} cm, eye at ${centimetres(lens.subject)}`]] : []),
  ]);
  for (const { name, level, message, values } of nodes) {
    // Rows are kept, so that one that was opened stays open.
    if (!nodeRows.has(name)) nodeRows.set(name, element("details", {}, element("summary"), element("dl")));
    const row = Object.assign(nodeRows.get(name), { className: level });
    row.firstChild.textContent = level === "ok" ? name : `${name}: ${message}`;
    fillList(row.lastChild, values);
  }
  const names = nodes.map(({ name }) => name);
  if (hasChanged("nodes", names)) $("nodes").replaceChildren(...names.map((name) => nodeRows.get(name)));
}

function showMarked(names) {
  if (!hasChanged("marked", names)) return;
  const remover = (name) => reporting(() => ask("remove_target", { name }));
  $("marked").replaceChildren(
    ...names.map((name) => element("button", { className: "point", title: "Remove", onclick: remover(name) }, `${name} ×`)),
  );
}

async function refreshOverview() {
  overview = await ask("overview");
  showOffline(null);
  $("rig").textContent = `${overview.rig} rig${overview.namespace === "/" ? "" : ` in ${overview.namespace}`}`;
  for (const part of document.querySelectorAll("[data-rigs]")) {
    if (part.dataset.rigs.includes(overview.rig)) part.hidden = false;
  }
  showSession(overview);
  showHealth(overview);
  showMarked(overview.marked);
  showCalibration(overview);
}

function showAttention(attention) {
  const { target, known, probability, dwell, start, eyeContact } = attention ?? {};
  if (target) {
    if (looks.at(-1)?.start !== start) looks = [...looks.slice(-40), { target, start }];
    looks.at(-1).dwell = dwell;
  }
  $("target").textContent = target || (known ? "no target" : "unknown");
  $("target").className = target ? "named" : "";
  const certainty = known ? `, ${(100 * probability).toFixed(0)} % probable` : "";
  $("look").textContent = target ? `for ${dwell.toFixed(1)} s${certainty}` : "";
  $("eye-contact").hidden = !eyeContact;
  const earlier = (target ? looks.slice(0, -1) : looks).slice(-LISTED_LOOKS).reverse();
  fillList($("looks"), earlier.map((look) => [look.target, `${look.dwell.toFixed(1)} s`]));
}

async function refreshGaze() {
  if (!overview) return;
  const live = await ask("live", { after: stamp });
  if (BigInt(live.stamp) < BigInt(stamp)) [samples, looks] = [[], []];
  stamp = live.stamp;
  samples = [...samples, ...live.samples].filter(([time]) => time > stamp / 1e9 - TRACE_SECONDS);
  if (live.status === "VALID") setPill($("status"), "Tracking", "good");
  else setPill($("status"), sentence((live.status ?? "no gaze").toLowerCase().replaceAll("_", " ")), "warn");
  showAttention(live.attention);
  drawMap($("map"), live, samples);
  drawTrace($("trace"), samples, looks);
}

function takeConsent() {
  // Consent is one person's, so the box never stays ticked for the next.
  const given = $("consent").checked;
  $("consent").checked = false;
  return given;
}

onClick("start-session", () => ask("start_session", { participant: $("participant").value, consent: takeConsent() }));
onClick("record", () =>
  overview?.session?.recording ? ask("stop_recording") : ask("start_recording", { consent: takeConsent() }),
);

// While targets fill this screen nobody sees the rest, and the tracker can use the time.
const unlessCovered = (work) => async () => document.fullscreenElement || work();
repeat(0.5, refreshOverview);
repeat(1 / 15, unlessCovered(refreshGaze));
repeat(1 / 10, unlessCovered(() => overview && refreshPictures(overview.rig)));
