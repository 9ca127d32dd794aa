// Calibration, validation and SacCalib's grid, and the errors that they show.

import { $, ask, element, hasChanged, onClick, reporting, sentence, sleep } from "./page.js";
import { chime, FIGURES, openParticipantWindow, present } from "./stimuli.js";

const SETTLE_SECONDS = 0.8;
const LOOK_SECONDS = 0.7;
const ATTEMPTS = 2;
const POOR_DEGREES = 2;
const GRID_TRIAL = "saccalib 5x5";
// A mid grey keeps the pupil near the size that it has in most studies.
const BACKGROUND = "#606060";

const grid = (steps) => steps.flatMap((y) => steps.map((x) => ({ x, y })));
const CENTRE = { x: 0.5, y: 0.5 };
const PATTERNS = {
  5: [CENTRE, ...grid([0.1, 0.9])],
  9: grid([0.5, 0.1, 0.9]),
  13: [...grid([0.5, 0.1, 0.9]), ...grid([0.3, 0.7])],
};
const VALIDATION = [{ x: 0.5, y: 0.4 }, ...grid([0.25, 0.75])];
const named = (points, prefix) => points.map((point, index) => ({ ...point, id: `${prefix} ${index + 1}` }));

let points = []; // {id, x and y if on the screen, error, problem}
let checks = [];
let summary = "";

export function forgetPoints() {
  [points, checks, summary] = [[], [], ""];
  showResults();
}

function showResults() {
  const button = (point) => {
    const { id, x, y, error, problem } = point;
    const value = problem ? "✕" : error == null ? "•" : `${error.toFixed(1)}°`;
    const made = element("button", {
      className: `point ${problem || error > POOR_DEGREES ? "poor" : ""}`,
      title: `${id}${problem ? `: ${problem}` : ""}. Click to redo it.`,
      onclick: reporting(() => redo(point)),
    }, x === undefined ? `${id}: ${value}` : value);
    if (x !== undefined) Object.assign(made.style, { left: `${100 * x}%`, top: `${5 + 90 * y}%` });
    return made;
  };
  const shown = checks.length ? checks : points;
  $("screen-points").replaceChildren(...shown.filter((point) => "x" in point).map(button));
  $("other-points").replaceChildren(...shown.filter((point) => !("x" in point)).map(button));
  $("accuracy").textContent = sentence(summary);
  $("results").hidden = !shown.length;
}

/** Show each point in turn; `action` measures the look at it, and its answer joins the point. */
function collect(action, wanted, prepare = () => {}) {
  const [name, byKey] = [$("figure").value, $("manual").checked];
  return present(BACKGROUND, async (presentation) => {
    await prepare();
    for (const point of wanted) {
      await presentation.show(FIGURES[name], point, async () => {
        if (name === "child") chime();
        await presentation.wait(SETTLE_SECONDS, byKey);
        for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
          await presentation.wait(LOOK_SECONDS);
          const answer = await ask(action, { id: point.id, x: point.x, y: point.y, seconds: LOOK_SECONDS })
            .catch((error) => ({ problem: error.message }));
          Object.assign(point, { problem: null, error: null }, answer);
          if (!point.problem) return;
        }
      });
    }
  });
}

async function solve() {
  checks = [];
  try {
    const { errors, rejected, message } = await ask("solve");
    for (const point of points) {
      point.error = errors[point.id];
      if (point.id in errors) point.problem = rejected.includes(point.id) ? "left out" : null;
    }
    summary = `${message}. Click a point to redo it.`;
  } catch (error) {
    summary = `no new calibration yet: ${error.message}`;
  }
  showResults();
}

async function calibrate() {
  const wanted = named(PATTERNS[$("pattern").value], "point");
  await collect("add_point", wanted, () => ask("clear_points").then(forgetPoints));
  points = wanted;
  await solve();
}

async function validate(wanted, all = wanted) {
  await collect("validate", wanted);
  checks = all;
  const measured = checks.filter((check) => !check.problem);
  const mean = (name) => (measured.reduce((sum, check) => sum + check[name], 0) / measured.length).toFixed(2);
  summary = measured.length
    ? `validation: accuracy ${mean("error")}°, scatter ${mean("scatter")}°, at ${measured.length} of ${checks.length} points`
    : `validation failed: ${checks[0].problem}`;
  showResults();
  await ask("marker", { kind: "NOTE", label: summary });
}

let redoing = null;
async function redo(point) {
  if (checks.includes(point)) return validate([point], checks);
  if (point.place) return addPlace(point.place);
  if (!("x" in point)) {
    redoing = point.id;
    return { message: `the next click in an eye replaces ${point.id}` };
  }
  await collect("add_point", [point]);
  await solve();
}

async function addPoint(point, fields) {
  await ask("add_point", { ...point, ...fields });
  points = [...points.filter(({ id }) => id !== point.id), point];
  await solve();
}

export function addClickedPoint(reflection) {
  const id = redoing ?? `click ${points.filter((point) => point.id.startsWith("click")).length + 1}`;
  redoing = null;
  return addPoint({ id }, reflection);
}

async function addPlace(place) {
  await ask("marker", { kind: "STIMULUS_ON", label: place, place });
  try {
    await sleep(SETTLE_SECONDS + LOOK_SECONDS);
    await addPoint({ id: place, place }, { seconds: LOOK_SECONDS });
  } finally {
    await ask("marker", { kind: "STIMULUS_OFF", label: place });
  }
}

/** Return rounds of the 25 places in random order, none twice in a row. */
function gridOrder(count) {
  const order = [];
  for (let left = []; order.length < count; ) {
    if (!left.length) left = grid([0.1, 0.3, 0.5, 0.7, 0.9]);
    const index = Math.floor(Math.random() * left.length);
    const last = order.at(-1);
    if (left[index].x !== last?.x || left[index].y !== last?.y) order.push(...left.splice(index, 1));
  }
  return named(order, "target");
}

function runGrid() {
  const order = gridOrder(Number($("grid-count").value));
  return present("#000", async (presentation) => {
    await ask("marker", { kind: "TRIAL_START", label: GRID_TRIAL });
    try {
      for (const [index, target] of order.entries()) {
        await presentation.show(FIGURES.saccalib, target, async () => {
          await presentation.wait(1);
          if (order[index + 1]) presentation.preview(FIGURES.saccalib, order[index + 1], 1);
          await presentation.wait(1);
        });
      }
    } finally {
      await ask("marker", { kind: "TRIAL_END", label: GRID_TRIAL });
    }
  });
}

export function showCalibration({ rig, calibrated, hasScreen, places, warp }) {
  $("calibrated").textContent = calibrated === null ? "" : calibrated ? "in force" : "none yet";
  for (const button of document.querySelectorAll("[data-needs-screen]")) button.disabled = !hasScreen;
  $("no-screen").hidden = hasScreen || rig !== "corneal";
  $("place-row").hidden = rig !== "corneal" || !places.length;
  if (hasChanged("places", places)) {
    $("place").replaceChildren(...places.map((name) => new Option(name, name)));
  }
  $("warp").hidden = !warp;
  if (warp) {
    $("freeze").checked = warp.frozen;
    $("warp-state").textContent = `${sentence(warp.reason)} (${warp.saccades} saccades, ${warp.anchors} anchors)`;
  }
}

async function replaceCalibration(action, fields) {
  const answer = await ask(action, fields);
  forgetPoints();
  return answer;
}

onClick("calibrate", calibrate);
onClick("validate", () => validate(named(VALIDATION, "check")));
onClick("second-screen", openParticipantWindow);
onClick("add-place", () => addPlace($("place").value));
onClick("grid", runGrid);
onClick("save", () => ask("save", { path: $("file").value }));
onClick("load", () => replaceCalibration("load", { path: $("file").value }));
onClick("reset", () => confirm("Forget this person's calibration?") && replaceCalibration("reset"));
onClick("freeze", () => ask("freeze", { on: $("freeze").checked }));
