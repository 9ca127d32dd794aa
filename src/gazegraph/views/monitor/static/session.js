// The session, its consent and whether it is being recorded.

import { $, ask, onClick, setPill } from "./page.js";

const DOUBTS = { absent: "No recorder", unheard: "Recording unknown", silent: "Recorder does not answer" };
let session = null;

export function showRecording({ session: said, recorder = "unheard" } = {}) {
  const doubt = DOUBTS[said ? recorder : recorder.replace(/well|failing/, "unheard")];
  const on = !doubt && said.recording;
  const failing = recorder === "failing";
  const text = doubt ?? (on ? `● Recording${failing ? ", with a fault" : ""}` : "Not recording");
  setPill($("recording"), text, failing || recorder === "silent" ? "warn" : on ? "live" : "");
  document.body.classList.toggle("recording", on);
  document.title = `${on ? "● REC " : ""}gazegraph monitor`;
}

export function showSession(overview) {
  ({ session } = overview);
  showRecording(overview);
  $("session").hidden = !session || Boolean(overview.playback && !overview.calibration);
  $("participant-now").textContent = session?.participant ?? "";
  $("terms").textContent = overview.terms?.attribution ?? "";
  if (!session) return;
  $("record").textContent = session.recording ? "Stop recording" : "Record";
  $("consent-state").textContent = `Consent ${session.consent ? "given" : session.withdrawn ? "withdrawn" : "not given"}`;
  $("change-consent").textContent = session.consent ? "Withdraw" : "Confirm";
  Object.assign($("bag"), { textContent: session.bag.split("/").slice(-2).join("/"), title: session.bag });
}

onClick("start-session", async () => {
  const fields = { participant: $("participant").value, consent: $("consent").checked };
  // Both are one person's, so neither stays for the next.
  if (fields.participant.trim()) [$("participant").value, $("consent").checked] = ["", false];
  return ask("start_session", fields);
});
for (const id of ["participant", "consent"]) {
  $(id).onkeydown = ({ key, repeat }) => void (key === "Enter" && !repeat && $("start-session").click());
}
onClick("change-consent", () => ask("consent", { session: session.id, given: !session.consent }));
onClick("record", () => ask(session.recording ? "stop_recording" : "start_recording"));
