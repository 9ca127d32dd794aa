// Full-screen targets, on this screen or in the participant's window.

import { $, sleep } from "./page.js";

const TURN = 2 * Math.PI;
let presenting = null;

export const isPresenting = () => Boolean(presenting);
export const stopPresenting = () => presenting?.cancel();

/** The participant's window makes itself known here. */
const secondScreen = () => (window.participantWindow?.closed === false ? window.participantWindow : null);

export function openParticipantWindow() {
  if (secondScreen()) return secondScreen().focus();
  if (!open("/static/participant.html", "participant", "popup,width=720,height=480")) {
    throw new Error("the browser blocked the window; allow pop-ups for this page");
  }
}

function circle(context, x, y, radius, fillStyle) {
  context.beginPath();
  context.arc(x, y, Math.max(radius, 0), 0, TURN);
  Object.assign(context, { fillStyle }).fill();
}

// Each figure is drawn about the origin, in hundredths of the screen's height, `age` seconds
// after it appeared.
export const FIGURES = {
  dot(context, age) {
    circle(context, 0, 0, 0.9 + 2 * Math.exp(-4 * age), "#fff");
    circle(context, 0, 0, 0.25, "#000");
  },
  // Large to catch the eye, then small to centre it.
  child(context, age) {
    const size = (3 + 6 * Math.exp(-2.5 * age)) * (1 + 0.12 * Math.sin(9 * age));
    context.scale(size, size);
    for (let petal = 0; petal < 8; petal++) {
      const angle = (petal / 8) * TURN + 2 * age;
      circle(context, 0.8 * Math.cos(angle), 0.8 * Math.sin(angle), 0.3, `hsl(${petal * 45} 90% 62%)`);
    }
    context.rotate(0.25 * Math.sin(5 * age));
    circle(context, 0, 0, 0.62, "#ffd93b");
    for (const x of [-0.22, 0.22]) circle(context, x, -0.14, 0.09, "#222");
    context.beginPath();
    context.arc(0, 0.05, 0.32, 0.1 * TURN, 0.4 * TURN);
    Object.assign(context, { lineWidth: 0.07, lineCap: "round", strokeStyle: "#222" }).stroke();
  },
  // SacCalib's: white while it waits, green within a second of its turn, gone after another.
  saccalib(context, age) {
    const paleness = 255 * Math.min(Math.max(1 - age, 0), 1);
    const radius = 1.25 * Math.min(2 - age, 1);
    circle(context, 0, 0, radius, `rgb(${paleness} 255 ${paleness})`);
    circle(context, 0, 0, Math.min(radius, 0.25), "#f00");
  },
};

let audio = null;
export function chime() {
  audio ??= new AudioContext();
  [523, 659, 784].forEach((frequency, index) => {
    const start = audio.currentTime + 0.1 * index;
    const [tone, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio, { gain: 0.15 })];
    volume.gain.setTargetAtTime(0, start, 0.08);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.5);
  });
}

class Presentation {
  #items = [];
  #pressed = false;
  #cancelled = false;

  constructor(canvas, background) {
    Object.assign(this, { canvas, background, view: canvas.ownerDocument.defaultView });
  }

  cancel() {
    this.#cancelled = true;
  }

  onKey = (event) => {
    event.preventDefault();
    this.#pressed ||= event.key === " ";
    this.#cancelled ||= event.key === "Escape";
  };

  draw = () => {
    const { canvas, view } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * view.devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    context.resetTransform();
    Object.assign(context, { fillStyle: this.background }).fillRect(0, 0, width, height);
    for (const { figure, x, y, since } of presenting ? this.#items : []) {
      context.setTransform(height / 100, 0, 0, height / 100, x * width, y * height);
      figure(context, (performance.now() - since) / 1000);
    }
    if (presenting) view.requestAnimationFrame(this.draw);
  };

  /** Draw a target that is not yet to be looked at. */
  preview(figure, { x, y }, seconds) {
    this.#items.push({ figure, x, y, since: performance.now() + 1000 * seconds });
  }

  /** Show this target alone. */
  show(figure, { x, y }) {
    this.#items = [{ figure, x, y, since: performance.now() }];
    this.#pressed = false;
  }

  async wait(seconds, forKey = false) {
    const end = performance.now() + 1000 * seconds;
    do {
      await sleep(Math.min(0.05, Math.max(end - performance.now(), 0) / 1000 || 0.05));
      // In a window, the targets would not be where the screen's geometry puts them.
      if (this.#cancelled || this.view.closed || !this.canvas.matches(":fullscreen") || this.view.document !== this.canvas.ownerDocument) {
        throw new Error("stopped before the last target");
      }
    } while (performance.now() < end || (forKey && !this.#pressed));
  }
}

/** Run `procedure(presentation)` in full screen. */
export async function present(background, procedure) {
  if (presenting) throw new Error("targets are being shown already");
  const apart = secondScreen();
  const canvas = apart ? apart.document.fullscreenElement : $("stimuli");
  if (!canvas) throw new Error("click in the participant's window first, so that it fills its screen");
  const presentation = new Presentation(canvas, background);
  const windows = [window, presentation.view];
  try {
    presenting = presentation;
    canvas.hidden = false;
    if (!apart) await canvas.requestFullscreen();
    windows.forEach((view) => view.addEventListener("keydown", presentation.onKey));
    presentation.draw();
    await presentation.wait(0.8);
    return await procedure(presentation);
  } finally {
    presenting = null;
    windows.forEach((view) => view.removeEventListener("keydown", presentation.onKey));
    $("stimuli").hidden = true;
    if (document.fullscreenElement) await document.exitFullscreen();
  }
}
