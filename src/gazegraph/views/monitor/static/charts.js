// Gaze among the targets, and over time. Places are degrees to the person's right, and down.

export const TRACE_SECONDS = 10;
const TRAIL_SECONDS = 1.5;
const GAP_SECONDS = 0.25;
const GRID_DEGREES = 10;
const LABEL_PX = 16;
const style = getComputedStyle(document.documentElement);
const colour = (name) => style.getPropertyValue(`--${name}`);

function begin(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(context, { font: "12px system-ui, sans-serif", textBaseline: "middle", lineJoin: "round" });
  return { context, width, height };
}

/** Draw a line, which a null point breaks. */
function line(context, points, name, lineWidth = 1) {
  context.beginPath();
  points.forEach((point, index) => point && (points[index - 1] ? context.lineTo(...point) : context.moveTo(...point)));
  Object.assign(context, { strokeStyle: colour(name), lineWidth }).stroke();
}

function disc(context, centre, radius, name, lineWidth) {
  context.beginPath();
  context.arc(...centre, radius, 0, 2 * Math.PI);
  Object.assign(context, { strokeStyle: colour(name), lineWidth }).stroke();
}

function tint(context, name, alpha) {
  Object.assign(context, { fillStyle: colour(name), globalAlpha: alpha }).fill();
  context.globalAlpha = 1;
}

function label(context, text, place, name, textAlign = "center") {
  Object.assign(context, { fillStyle: colour(name), textAlign }).fillText(text, ...place);
}

function gridSteps(from, to, step = GRID_DEGREES) {
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, index) => (first + index) * step);
}

let bounds = null;
/** Return [left, top, right, bottom] round all that is drawn, eased so that the map holds still. */
function ease(shapes, trail) {
  const points = shapes.flatMap(({ ring, centre: [x, y], radius }) => ring ?? [[x - radius, y - radius], [x + radius, y + radius]]);
  if (!points.length) points.push([-25, -15], [25, 15], ...trail);
  const along = (axis) => points.map((point) => point[axis]);
  const wanted = [Math.min(...along(0)) - 5, Math.min(...along(1)) - 5, Math.max(...along(0)) + 5, Math.max(...along(1)) + 5];
  const isFar = !bounds || wanted.some((edge, index) => Math.abs(edge - bounds[index]) > 8);
  bounds = isFar ? wanted : bounds.map((edge, index) => edge + 0.02 * (wanted[index] - edge));
  return bounds;
}

export function drawMap(canvas, { targets, screen, attention, error95, status }, samples) {
  const { context, width, height } = begin(canvas);
  const now = samples.at(-1)?.[0];
  const trail = samples.filter(([time, x]) => time > now - TRAIL_SECONDS && x !== null).map(([, x, y]) => [x, y]);
  const [left, top, right, bottom] = ease(screen ? [screen, ...targets] : targets, trail);
  const scale = Math.min(width / (right - left), height / (bottom - top)) || 1;
  const middle = [(left + right) / 2, (top + bottom) / 2];
  const place = ([x, y]) => [width / 2 + (x - middle[0]) * scale, height / 2 + (y - middle[1]) * scale];

  const [across, down] = [width, height].map((size) => (size / 2 - LABEL_PX) / scale);
  for (const degrees of gridSteps(middle[0] - across, middle[0] + across)) {
    const [x] = place([degrees, 0]);
    line(context, [[x, 0], [x, height - LABEL_PX]], "line");
    label(context, `${degrees}°`, [x, height - 6], "quiet");
  }
  for (const degrees of gridSteps(middle[1] - down, middle[1] + down)) {
    const [, y] = place([0, degrees]);
    line(context, [[0, y], [width, y]], "line");
  }
  if (screen) {
    line(context, [...screen.ring, screen.ring[0]].map(place), "quiet");
    tint(context, "page", 0.5);
    const [x, y] = place(screen.ring[screen.ring.length / 2]);
    label(context, "screen", [x + 6, y], "quiet", "left");
  }
  for (const { name, centre, radius, ring } of targets) {
    const tone = name === attention?.target ? "green" : "blue";
    if (ring) line(context, [...ring, ring[0]].map(place), tone, 1.5);
    else disc(context, place(centre), radius * scale, tone, 1.5);
    tint(context, tone, tone === "green" ? 0.25 : 0.1);
    const [x, y] = place(ring ? centre : [centre[0], centre[1] - radius]);
    label(context, name, [x, y - 10], tone);
  }
  context.globalAlpha = 0.55;
  line(context, trail.map(place), "orange", 1.5);
  context.globalAlpha = 1;
  if (status === "VALID" && trail.length) {
    disc(context, place(trail.at(-1)), (error95 ?? 0) * scale, "orange", 1);
    tint(context, "orange", 0.2);
    disc(context, place(trail.at(-1)), 3, "orange", 2);
    tint(context, "orange", 1);
  }
}

export function drawTrace(canvas, samples, looks) {
  const { context, width, height } = begin(canvas);
  const values = samples.flatMap(([, x, y]) => (x === null ? [] : [x, y]));
  const [low, high] = [Math.min(-10, ...values) - 3, Math.max(10, ...values) + 3];
  const [margin, band, now] = [34, 20, samples.at(-1)?.[0]];
  const x = (time) => Math.max(margin, width - ((now - time) / TRACE_SECONDS) * (width - margin));
  const y = (degrees) => band + 4 + ((degrees - low) / (high - low)) * (height - band - 10);

  const step = GRID_DEGREES * Math.ceil(LABEL_PX / Math.max(y(GRID_DEGREES) - y(0), 1));
  for (const degrees of gridSteps(low, high, step)) {
    line(context, [[margin, y(degrees)], [width, y(degrees)]], "line");
    label(context, `${degrees}°`, [margin - 6, y(degrees)], "quiet", "right");
  }
  for (const { target, start, dwell } of looks) {
    const [from, to] = [x(start), x(start + dwell)];
    if (!(to - from > 2)) continue;
    context.beginPath();
    context.roundRect(from, 0, to - from - 2, band, 4);
    tint(context, "green", 0.2);
    if (context.measureText(target).width < to - from - 6) label(context, target, [(from + to) / 2, band / 2], "green");
  }
  for (const [axis, name] of [[1, "orange"], [2, "blue"]]) {
    const points = samples.flatMap((sample, index) => {
      const point = sample[axis] === null ? null : [x(sample[0]), y(sample[axis])];
      return sample[0] - samples[index - 1]?.[0] > GAP_SECONDS ? [null, point] : [point];
    });
    line(context, points, name, 1.5);
  }
}
