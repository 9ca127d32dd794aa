// Everyone in view, and what the subject's gaze rests on.

import { $, ask, element, inWords, onClick, placeInWords, sentence } from "./page.js";

const EYES = {
  LEFT: "following the left eye", RIGHT: "following the right eye", BOTH: "following both eyes", UNDECIDED: "the eyes disagree",
};

/** An empty target means looking away only while attention is valid. */
export function targetInWords(attention) {
  if (attention?.status === "UNSURE") return "cannot tell";
  return attention?.target || (attention?.status === "VALID" ? "no target" : "unknown");
}

export const hasEyeContact = (attention) => Boolean(attention?.eyeContact) && attention.status !== "UNSURE";

function personRow({ id, isSubject, status, gaze, error95, attention }) {
  const isTracked = status === "VALID" && gaze?.[0] != null;
  return element("div", { className: `person ${isSubject ? "subject" : ""}` },
    element("b", {}, `Person ${id}${isSubject ? " (subject)" : ""}`),
    targetInWords(attention),
    element("span", { className: "pill good", hidden: !hasEyeContact(attention) }, "Eye contact"),
    element("small", {}, isTracked ? `${placeInWords(gaze)} ±${error95?.toFixed(0)}°` : inWords(status)),
  );
}

export function showPeople(people) {
  if (people) $("people").hidden = false;
  const nobody = element("p", { className: "quiet" }, people ? "Nobody in view" : "Unknown");
  $("people-rows").replaceChildren(...(people?.length ? people.map(personRow) : [nobody]));
}

export function showCues({ cues, hasRoom }) {
  const { weights = [], lights = [], eye, advice = "" } = cues ?? {};
  $("cues").hidden = !cues && !hasRoom;
  $("room").hidden = !hasRoom;
  $("followed-eye").textContent = weights.length ? EYES[eye] : "";
  $("weights").replaceChildren(...weights.flatMap(([name, value]) => [
    element("span", {}, name), element("progress", { value: value ?? 0 }), element("span", {}, `${(100 * value).toFixed(0)} %`),
  ]));
  const light = ({ place, inUse }) =>
    element("span", { className: inUse ? "used" : "", title: inUse ? "Mirrored now" : "Not seen now" }, `${inUse ? "●" : "○"} ${placeInWords(place)}`);
  $("lights").replaceChildren(...(cues ? [lights.length ? "Lights:" : "No lights found yet", ...lights.map(light)] : []));
  $("advice").textContent = sentence(advice);
}

onClick("save-room", () => ask("save_room", { path: $("room-file").value }));
onClick("load-room", () => ask("load_room", { path: $("room-file").value }));
onClick("reset-room", () => confirm("Forget this room's lights?") && ask("reset_room"));
