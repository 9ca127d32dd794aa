// The live pictures, and what a click in each does.

import { addClickedPoint } from "./calibration.js";
import { $, ask, drawRing, paint, pixelOf, poll, reflectionPoint, reporting } from "./page.js";

const figures = [...document.querySelectorAll("[data-picture]")];
const frozen = $("frozen").querySelector("canvas");

/** A picture that has once been given keeps its place. */
export function refreshPictures(available) {
  return Promise.all(figures.map(async (figure) => {
    const name = figure.dataset.picture;
    // A picture that cannot be decoded is the camera's fault, which Health names.
    const height = figure.firstElementChild.clientHeight;
    const picture = available.includes(name) && (await poll(name, { height }).catch(() => null));
    figure.classList.toggle("stale", !picture);
    if (picture) {
      figure.hidden = false;
      paint(figure.firstElementChild, picture);
      picture.bitmap.close();
    }
  }));
}

/** Show a still, enlarged picture. */
async function freeze(name, title, handlers) {
  const picture = await ask(name, { plain: true });
  if (!picture) throw new Error("there is no picture at the moment");
  paint(frozen, picture);
  Object.assign(frozen, { onclick: null, onpointerdown: null, onpointermove: null }, handlers(picture));
  $("frozen-title").textContent = title;
  $("region-name").hidden = name !== "own_view";
  $("frozen").showModal();
}

function clickReflection(name) {
  return freeze(name, "Click the reflection of what the person was looking at", ({ geometry }) => ({
    onclick: reporting((event) => {
      const point = reflectionPoint(geometry, pixelOf(event));
      $("frozen").close();
      return addClickedPoint(point);
    }),
  }));
}

function markRegion(name) {
  let centre = null;
  return freeze(name, "Name the region, then drag from its middle to its edge", (picture) => ({
    onpointerdown: (event) => (centre = pixelOf(event)),
    onpointermove(event) {
      if (!centre || !event.buttons) return;
      const edge = pixelOf(event);
      paint(frozen, picture);
      drawRing(frozen, centre, Math.hypot(edge.x - centre.x, edge.y - centre.y));
    },
    onclick: reporting((event) => {
      const region = { name: $("region-name").value || "region", centre, edge: pixelOf(event) };
      $("frozen").close();
      $("region-name").value = "";
      return ask("mark_region", { ...region, geometry: picture.geometry });
    }),
  }));
}

function selectSubject(_, event) {
  const { x, y } = pixelOf(event);
  return ask("select_subject", { x: (x + 0.5) / event.target.width, y: (y + 0.5) / event.target.height });
}

const CLICKS = { room: selectSubject, left_eye: clickReflection, right_eye: clickReflection, own_view: markRegion };
for (const figure of figures) {
  const name = figure.dataset.picture;
  figure.firstElementChild.onclick = reporting((event) => CLICKS[name]?.(name, event));
}
// Enter would press Cancel, the form's only button.
$("region-name").onkeydown = (event) => event.key !== "Enter";
