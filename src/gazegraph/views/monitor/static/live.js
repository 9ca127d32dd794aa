// The live page: asks for the graph's state while it is visible, and shows it.

import { forgetPerson, showCalibration } from "./calibration.js";
import { drawMap, drawTrace, TRACE_SECONDS } from "./charts.js";
import { doubtHealth, showHealth } from "./health.js";
import { $, ask, element, fillList, hasChanged, inWords, poll, reporting, sentence, setPill, showOffline, sleep } from "./page.js";
import { hasEyeContact, showCues, showPeople, targetInWords } from "./people.js";
import { refreshPictures } from "./pictures.js";
import { followRun, ownRun } from "./runs.js";
import { showRecording, showSession } from "./session.js";
import { isPresenting } from "./stimuli.js";

const LISTED_LOOKS = 5;
const KEPT_LOOKS = 40;
const LATE_SECONDS = 0.5;
let overview = null;
let stamp = "0";
let samples = [];
let looks = [];

async function repeat(seconds, work) {
  for (;;) {
    const pause = sleep(seconds);
    if (!document.hidden || isPresenting() || ownRun()) await work().catch(goOffline);
    await pause;
  }
}

function goOffline(error) {
  overview = null;
  showOffline(error);
  showRecording();
  showAttention(null);
  showPeople(null);
  doubtHealth();
  setPill($("status"), "Not connected");
}

function showMarked(names) {
  if (!hasChanged("marked", names)) return;
  const remover = (name) => reporting(() => ask("remove_target", { name }));
  $("marked").replaceChildren(
    ...names.map((name) => element("button", { className: "point", title: "Remove", onclick: remover(name) }, `${name} ×`)),
  );
}

function showPlayback(playback) {
  const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
  const { bag, position, duration, ended } = playback ?? {};
  $("playback").textContent = playback ? `${bag}: ${ended ? "ended at" : `${clock(position)} of`} ${clock(duration)}` : "";
}

async function refreshOverview() {
  const run = ownRun();
  overview = await poll("overview", { run });
  showOffline(null);
  if (overview.session && hasChanged("session", overview.session.id)) {
    [samples, looks] = [[], []];
    $("frozen").close();
    forgetPerson();
  }
  $("rig").textContent = overview.title;
  followRun(run, overview);
  showPlayback(overview.playback);
  showSession(overview);
  showHealth(overview);
  showMarked(overview.marked);
  showCalibration(overview);
  showCues(overview);
}

function showAttention(attention) {
  const { target, status, candidates, probability, dwell, start } = attention ?? {};
  if (target) {
    if (looks.at(-1)?.start !== start) looks = [...looks.slice(-KEPT_LOOKS), { target, start }];
    looks.at(-1).dwell = dwell;
  }
  const isUnsure = status === "UNSURE";
  $("target").textContent = targetInWords(attention);
  $("target").className = target && !isUnsure ? "named" : "";
  const certainty = status === "VALID" ? `, ${(100 * probability).toFixed(0)} % probable` : "";
  const perhaps = isUnsure && candidates.length ? `perhaps ${candidates.slice(0, 2).join(" or ")}` : "";
  $("look").textContent = target && !isUnsure ? `for ${dwell.toFixed(1)} s${certainty}` : perhaps;
  $("eye-contact").hidden = !hasEyeContact(attention);
  const earlier = (target ? looks.slice(0, -1) : looks).slice(-LISTED_LOOKS).reverse();
  fillList($("looks"), earlier.map((look) => [look.target, `${look.dwell.toFixed(1)} s`]));
}

function showStatus(status) {
  if (!status && overview.playback?.ended) setPill($("status"), "Ended");
  else if (status && overview.delay > LATE_SECONDS) setPill($("status"), `Gaze is ${overview.delay.toFixed(1)} s late`, "warn");
  else if (status === "VALID") setPill($("status"), "Tracking", "good");
  else setPill($("status"), sentence(inWords(status ?? "no gaze")), "warn");
}

async function refreshGaze() {
  const live = overview && (await poll("live", { after: stamp }));
  if (!live || !overview) return;
  if (BigInt(live.stamp) < BigInt(stamp)) [samples, looks] = [[], []];
  stamp = live.stamp;
  samples = [...samples, ...live.samples].filter(([time]) => time > stamp / 1e9 - TRACE_SECONDS);
  showStatus(live.status);
  showAttention(live.attention);
  showPeople(live.people);
  drawMap($("map"), live, samples);
  drawTrace($("trace"), samples, looks);
}

// While targets fill this screen nobody sees the rest, and the tracker can use the time.
const unlessCovered = (work) => async () => document.fullscreenElement || work();
repeat(0.5, refreshOverview);
repeat(1 / 15, unlessCovered(refreshGaze));
repeat(1 / 10, unlessCovered(() => refreshPictures(overview?.pictures ?? [])));
// A hidden tab asks for nothing, so its title must not go on saying that it records.
document.addEventListener("visibilitychange", () => document.hidden && showRecording());
