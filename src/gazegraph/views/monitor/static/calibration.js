// The calibration and its validation as the graph holds them, and the controls for both.

import { $, ask, element, hasChanged, onClick, reporting, sentence } from "./page.js";
import { measurePlace, measurePoints, showGrid } from "./runs.js";
import { openParticipantWindow } from "./stimuli.js";

const POOR_DEGREES = 2;

const grid = (steps) => steps.flatMap((y) => steps.map((x) => ({ x, y })));
const CENTRE = { x: 0.5, y: 0.5 };
const PATTERNS = {
  1: [CENTRE],
  3: [{ x: 0.5, y: 0.1 }, { x: 0.1, y: 0.9 }, { x: 0.9, y: 0.9 }],
  5: [CENTRE, ...grid([0.1, 0.9])],
  9: grid([0.5, 0.1, 0.9]),
  13: [...grid([0.5, 0.1, 0.9]), ...grid([0.3, 0.7])],
};
const VALIDATION = [{ x: 0.5, y: 0.4 }, ...grid([0.25, 0.75])];
const named = (points, prefix) => points.map((point, index) => ({ ...point, id: `${prefix} ${index + 1}` }));
const nameOf = (id) => (/^\d+$/.test(id) ? `look ${id}` : id);

let redoing = null; // the id of the look that the next click replaces

export function forgetPerson() {
  [redoing, $("file").value] = [null, ""];
}

function redo(point, kind, places) {
  if (point.x !== null) return measurePoints(kind, [point], true);
  if (places.includes(point.id)) return measurePlace(point.id);
  redoing = point.id;
  return { message: `the next click in an eye replaces ${nameOf(point.id)}` };
}

export function addClickedPoint(reflection) {
  const id = redoing ?? "";
  redoing = null;
  return ask("add_click", { id, ...reflection });
}

function showPoints({ points, redo: kind }, places) {
  if (!hasChanged("points", [points, kind, places])) return;
  if (!points.some(({ id }) => id === redoing)) redoing = null;
  const button = (point) => {
    const { id, x, y, error, problem } = point;
    const value = problem ? "✕" : error === null ? "•" : `${error.toFixed(1)}°`;
    const made = element("button", {
      className: `point ${problem || error > POOR_DEGREES ? "poor" : ""}`,
      title: `${nameOf(id)}${problem ? `: ${problem}` : ""}. ${kind ? "Click to redo it." : "To change it, calibrate again."}`,
      disabled: !kind,
      onclick: reporting(() => redo(point, kind, places)),
    }, x === null ? `${nameOf(id)}: ${value}` : value);
    if (x !== null) Object.assign(made.style, { left: `${100 * x}%`, top: `${5 + 90 * y}%` });
    return made;
  };
  $("screen-points").replaceChildren(...points.filter(({ x }) => x !== null).map(button));
  $("other-points").replaceChildren(...points.filter(({ x }) => x === null).map(button));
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

export function showCalibration({ calibration, hasScreen, places, warp }) {
  $("calibration").hidden = !calibration;
  if (!calibration) return;
  const { inForce, summary, validation, redo: kind, points } = calibration;
  $("calibrated").textContent = inForce === null ? "unknown" : inForce ? "in force" : "none yet";
  const hint = kind === "CALIBRATION" && points.length ? ". Click a point to redo it." : "";
  $("solution").textContent = summary && sentence(summary) + hint;
  $("accuracy").textContent = sentence(validation);
  showPoints(calibration, places);
  for (const button of document.querySelectorAll("[data-needs-screen]")) button.disabled = !hasScreen;
  $("no-screen").hidden = hasScreen;
  // A rig that is corrected on its screen is calibrated there too.
  $("place-row").hidden = Boolean(warp) || !places.length;
  if (hasChanged("places", places)) $("place").replaceChildren(...places.map((name) => new Option(name, name)));
  $("warp").hidden = !warp;
  if (warp) {
    $("freeze").checked = warp.frozen;
    $("warp-state").textContent = `${sentence(warp.reason)} (${warp.saccades} saccades, ${warp.anchors} anchors)`;
  }
}

onClick("calibrate", () => measurePoints("CALIBRATION", named(PATTERNS[$("pattern").value], "point")));
onClick("validate", () => measurePoints("VALIDATION", named(VALIDATION, "check")));
onClick("second-screen", openParticipantWindow);
onClick("add-place", () => measurePlace($("place").value));
onClick("grid", () => showGrid(gridOrder(Number($("grid-count").value))));
onClick("save", () => ask("save", { path: $("file").value }));
onClick("load", () => ask("load", { path: $("file").value }));
onClick("reset", () => confirm("Forget this person's calibration?") && ask("reset"));
onClick("freeze", () => ask("freeze", { on: $("freeze").checked }));
