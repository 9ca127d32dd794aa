// What both pages share: requests to the server, and building elements from text alone.

function takeKey() {
  if (location.hash) localStorage.setItem("key", location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
}
takeKey();
addEventListener("hashchange", takeKey);

export const $ = (id) => document.getElementById(id);
export const sleep = (seconds) => new Promise((done) => setTimeout(done, seconds * 1000));

/** Call an action. The answer is its JSON, or {bitmap, geometry} if it is a picture. */
export async function ask(action, fields = {}, options = {}) {
  const response = await fetch(`/api/${action}`, {
    method: "POST",
    headers: { "X-Key": localStorage.getItem("key") ?? "" },
    body: JSON.stringify(fields),
    ...options,
  }).catch(() => {
    throw new Error("gazegraph does not answer; has it been stopped?");
  });
  const geometry = response.headers.get("X-Geometry");
  if (geometry) {
    return { bitmap: await createImageBitmap(await response.blob()), geometry: JSON.parse(geometry) };
  }
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

const PATIENCE_SECONDS = 3;
/** Ask for what is shown as the present, which a hung node must not hold up. */
export const poll = (action, fields) => ask(action, fields, { signal: AbortSignal.timeout(1000 * PATIENCE_SECONDS) });

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const inWords = (constant) => constant.toLowerCase().replaceAll("_", " ");

/** Say where [right, down] degrees lie for the person. */
export const placeInWords = ([x, y]) =>
  `${Math.abs(x).toFixed(0)}° ${x < 0 ? "left" : "right"}, ${Math.abs(y).toFixed(0)}° ${y < 0 ? "up" : "down"}`;

export function setPill(pill, text, tone = "") {
  if (pill.textContent !== text) pill.textContent = text;
  pill.className = `pill ${tone}`;
}

export function fillList(list, pairs) {
  list.replaceChildren(...pairs.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
}

const shown = new Map();
/** Controls are rebuilt only on a change, or they would vanish in the middle of a click. */
export function hasChanged(key, value) {
  const [before, now] = [shown.get(key), JSON.stringify(value)];
  shown.set(key, now);
  return now !== before;
}

let toastTimer;
export function toast(text, isError = false) {
  Object.assign($("toast"), { textContent: sentence(text), className: isError ? "error" : "", hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").hidden = true), isError ? 12000 : 5000);
}

/** Wrap a handler so that its answer's message, or its error, is shown. */
export const reporting = (handler) => async (event) => {
  try {
    const answer = await handler(event);
    if (answer?.message) toast(answer.message);
  } catch (error) {
    toast(error.message, true);
  }
};

export function onClick(id, handler) {
  const act = reporting(handler);
  // The second half of a double click would undo or repeat the first.
  $(id).onclick = (event) => event.detail < 2 && act(event);
}

export function showOffline(error) {
  document.body.classList.toggle("offline", Boolean(error));
  Object.assign($("offline"), { hidden: !error, textContent: sentence(error?.message ?? "") });
}

export function paint(canvas, { bitmap }) {
  Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
  canvas.parentElement.style.setProperty("--aspect", bitmap.width / bitmap.height);
}

/** Where a pointer is in the picture, whose top-left pixel is centred on (0, 0). */
export function pixelOf(event) {
  const canvas = event.target;
  const box = canvas.getBoundingClientRect();
  const scale = Math.min(box.width / canvas.width, box.height / canvas.height);
  return {
    x: (event.clientX - box.left - box.width / 2) / scale + (canvas.width - 1) / 2,
    y: (event.clientY - box.top - box.height / 2) / scale + (canvas.height - 1) / 2,
  };
}

export function drawRing(canvas, { x, y }, radius) {
  const context = Object.assign(canvas.getContext("2d"), { strokeStyle: "#f0a91e", lineWidth: 1.5 });
  context.beginPath();
  context.arc(x + 0.5, y + 0.5, radius, 0, 2 * Math.PI);
  context.stroke();
}

/** A click in an eye's picture, as a calibration point. */
export function reflectionPoint({ stamp, side, origin, scale }, { x, y }) {
  return { stamp, side, u: origin[0] + x * scale[0], v: origin[1] + y * scale[1] };
}
