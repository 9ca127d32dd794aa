// Stepping through a bag's eye pictures, and clicking calibration points in them.

import { $, ask, drawRing, element, onClick, paint, pixelOf, reflectionPoint, sentence, showOffline } from "./page.js";

const figures = [...document.querySelectorAll("[data-side]")];
const bag = await ask("bag").catch((error) => {
  showOffline(error);
  throw error;
});
const storageKey = `points of ${bag.name} ${bag.start}`;
// Kept in the tab, so that reloading loses no click.
let points = JSON.parse(sessionStorage.getItem(storageKey)) ?? [];
let errors = {};

let loading = false;
async function showFrame() {
  if (loading) return;
  loading = true;
  const frame = $("frame").valueAsNumber;
  try {
    const { seconds } = await ask("time", { frame });
    const time = seconds === null ? "no frame" : `${seconds.toFixed(2)} s`;
    await Promise.all(figures.map((figure) => showEye(figure, frame, time)));
    $("time").textContent = time;
    showOffline(null);
  } catch (error) {
    showOffline(error);
  }
  loading = false;
  if (frame !== $("frame").valueAsNumber) showFrame();
}

async function showEye(figure, frame, time) {
  const canvas = figure.firstElementChild;
  const picture = await ask("eye", { frame, side: Number(figure.dataset.side) });
  figure.classList.toggle("stale", !picture);
  canvas.onclick = picture && ((event) => {
    const pixel = pixelOf(event);
    const point = { ...reflectionPoint(picture.geometry, pixel), frame, pixel };
    point.id = `${time}, ${figure.lastElementChild.textContent.toLowerCase()}`;
    setPoints([...points.filter((other) => !isSame(other, point)), point]);
  });
  if (!picture) return;
  paint(canvas, picture);
  for (const point of points.filter((other) => isSame(other, picture.geometry))) drawRing(canvas, point.pixel, 5);
}

const isSame = (one, other) => one.stamp === other.stamp && one.side === other.side;

function goTo(frame) {
  $("frame").value = frame;
  $("frame").focus();
  showFrame();
}

function setPoints(changed, measured = {}) {
  [points, errors] = [changed.toSorted((one, other) => one.frame - other.frame), measured];
  sessionStorage.setItem(storageKey, JSON.stringify(points));
  $("points").replaceChildren(...points.map((point) => element("div", { className: "row" },
    element("button", { onclick: () => goTo(point.frame) }, point.id),
    errors[point.id] ?? "",
    element("button", { className: "push", onclick: () => setPoints(points.filter((other) => other !== point)) }, "Remove"),
  )));
  $("write").disabled = !points.length;
  $("outcome").textContent = "";
  goTo($("frame").value);
}

onClick("write", async () => {
  const { message, points: verdicts } = await ask("write", { points })
    .catch((error) => ({ message: `nothing was written: ${error.message}` }));
  setPoints(points, verdicts);
  $("outcome").textContent = sentence(message);
});

$("name").textContent = bag.name;
$("write").textContent = `Write ${bag.out}`;
$("markers").replaceChildren(...bag.markers.map(({ label, frame }) => element("button", { className: "point", onclick: () => goTo(frame) }, label)));
Object.assign($("frame"), { max: bag.frames - 1, oninput: showFrame });
setPoints(points);
