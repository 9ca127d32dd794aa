// Showing a series of targets, of which the graph is told step by step.

import { $, ask, onClick, sentence, sleep } from "./page.js";
import { chime, FIGURES, present, stopPresenting } from "./stimuli.js";

const SETTLE_SECONDS = 0.8;
const LOOK_SECONDS = 0.7;
const ATTEMPTS = 2;
// A mid grey keeps the pupil near the size that it has in most studies.
const BACKGROUND = "#606060";

let own = null; // the run that this tab shows
let stoppable = null; // the run that any tab shows

export const ownRun = () => own;

/** Show the progress. `asked` is what `ownRun` was when the overview was asked for. */
export function followRun(asked, { run, ownRun: running }) {
  if (asked && asked === own && asked !== running) stopPresenting();
  stoppable = running;
  $("run").hidden = !run;
  $("stop-run").hidden = !running;
  if (!run) return;
  $("progress").textContent = `${sentence(run.kind)}: target ${run.shown} of ${run.total}`;
  Object.assign($("progress-bar"), { max: run.total, value: run.shown });
}

/** `steps` is given a function that asks on the run's behalf. */
async function running(description, steps) {
  const { run } = await ask("begin_run", description);
  own = run;
  try {
    await steps((action, fields) => ask(action, { ...fields, run }));
    own = null;
    await ask("finish_run", { run });
  } catch (error) {
    own = null;
    await ask("cancel_run", { run }).catch(() => {});
    throw error;
  }
}

/** Show each point on the screen in turn, and have the look at it measured. */
export function measurePoints(kind, points, adding = false) {
  const [name, byKey] = [$("figure").value, $("manual").checked];
  return present(BACKGROUND, (presentation) => running({ kind, total: points.length, adding }, async (step) => {
    for (const { id, x, y } of points) {
      presentation.show(FIGURES[name], { x, y });
      if (name === "child") chime();
      await Promise.all([step("show_target", { id, x, y }), presentation.wait(SETTLE_SECONDS, byKey)]);
      for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
        await presentation.wait(LOOK_SECONDS);
        if (!(await step("measure", { seconds: LOOK_SECONDS })).problem) break;
      }
    }
  }));
}

export function measurePlace(id) {
  return running({ kind: "CALIBRATION", total: 1, adding: true }, async (step) => {
    await step("show_target", { id });
    await sleep(SETTLE_SECONDS + LOOK_SECONDS);
    const { problem } = await step("measure", { seconds: LOOK_SECONDS });
    if (problem) throw new Error(problem);
  });
}

export function showGrid(targets) {
  return present("#000", (presentation) => running({ kind: "GRID", total: targets.length }, async (step) => {
    for (const [index, target] of targets.entries()) {
      presentation.show(FIGURES.saccalib, target);
      await Promise.all([step("show_target", target), presentation.wait(1)]);
      if (targets[index + 1]) presentation.preview(FIGURES.saccalib, targets[index + 1], 1);
      await presentation.wait(1);
    }
  }));
}

onClick("stop-run", () => ask("cancel_run", { run: stoppable }));
addEventListener("pagehide", () => own && ask("cancel_run", { run: own }, { keepalive: true }));
