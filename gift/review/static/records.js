// The records view: one record, its steps and evidence, and the decisions on it.
import { $, act, button, element, get, isBusy, post, say, seconds } from "/page.js";
import * as player from "/player.js";
import { describe, drawTimeline } from "/timeline.js";

const LEAST_LOOK = 400; // Milliseconds for which a record is on screen before it can be decided.
const [editor, filters] = [$("editor"), $("filters")];
let open = null;
let shownAt = Infinity;
let go = null;

export const path = "/api/records";
export const none = "No record matches.";
export const clipId = () => open?.clip.clip_id;
export const isEditing = () => Boolean(open) && !editor.hidden;

export function start(navigate) {
  go = navigate;
}

export function rows(page) {
  return page.records.map(({ id, task, options, name, instruction, verdict }) => {
    return { id, about: `${task}${options ? ", with options" : ""} · ${name}`, text: instruction, verdict };
  });
}

export function close() {
  [open, shownAt] = [null, Infinity];
}

export async function show(id) {
  const isNew = id !== open?.record.id;
  open = await get(`${path}/${id}`);
  const { record, shown, clip } = open;
  const cited = clip.evidence.filter((item) => record.evidence_ids.includes(item.id));
  drawText();
  $("steps").replaceChildren(...(shown.steps ?? []).map((step) => drawStep(step, clip)));
  $("evidence").replaceChildren(...cited.map((item) => element("li", {}, button(describe(item), () => player.show(item), { title: item.origin }))));
  $("frames").replaceChildren(...(record.relevance?.selected ?? []).map((at) => {
    const picture = element("img", { src: `${path}/${id}/frames/${at}`, alt: "" });
    return element("button", { onclick: () => player.seek(clip.frame_times[at]) }, picture, seconds(clip.frame_times[at]));
  }));
  drawTimeline($("timeline"), clip, { record, seek: player.seek, show: player.show });
  const lane = $("timeline").querySelector(".cited")?.closest(".lane");
  $("timeline").scrollTop = lane ? lane.offsetTop - $("timeline").offsetTop : 0;
  restoreDraft();
  if (!isNew) return;
  player.load(clip);
  player.show(cited.find((item) => item.modality === "face") ?? cited[0] ?? { start: clip.start });
  $("main").scrollTop = 0;
  shownAt = performance.now();
}

function drawText() {
  const { record, shown, clip, decision, others, approved_as: approved, is_outdated: isOutdated } = open;
  $("about").textContent = [record.kind, record.task, record.split, record.modalities.join(" + "), clip.source_uri.split("/").pop()].join(" · ");
  $("about").dataset.verdict = decision?.verdict ?? "";
  $("notes").replaceChildren(...[
    isOutdated && "A correction changes this record. Apply it before you judge.",
    approved && !decision && `This has changed since it was accepted. It was: ${approved}`,
    record.provenance.corrections && "It rests on a person's correction.",
    record.composite && "In training, this clip's frames are mixed with two other clips'.",
    ...others.map(({ by, verdict }) => (verdict ? `${by}: ${verdict}.` : `${by} has judged it.`)),
  ].filter(Boolean).map((note) => element("span", {}, note)));
  $("instruction").textContent = shown.instruction;
  $("options").replaceChildren(...(shown.options ?? []).map((option, at) => element("li", { className: at === shown.answer_index ? "right" : "" }, option)));
  const told = (shown.steps ?? []).map((step) => step.text).join(" ");
  const isAllSteps = told && shown.response.endsWith(told);
  $("response").textContent = isAllSteps ? shown.response.slice(0, -told.length) : shown.response;
  const isEdited = shown.instruction !== record.instruction || shown.response !== record.response;
  $("short").textContent = isEdited ? `Short answer: ${shown.answer ?? "none"} · label: ${shown.label ?? "none"}` : "";
  $("original").hidden = !isEdited;
  $("original").lastChild.textContent = `${record.instruction} ${record.response}`;
  $("take-back").hidden = !decision;
}

function drawStep(step, clip) {
  const cited = clip.evidence.filter((item) => step.evidence_ids.includes(item.id));
  const spans = step.claims?.length ? step.claims : cited;
  const span = { start: Math.min(...spans.map(({ start }) => start)), end: Math.max(...spans.map(({ end }) => end)) };
  const marked = cited.find((item) => item.modality === "face") ?? cited[0] ?? span;
  const verdict = element("small", { className: step.verdict }, step.inferred ? `inferred, ${step.verdict}` : step.verdict);
  return element("li", {}, element("button", { disabled: !spans.length, onclick: () => player.play(span, marked) }, step.text, " ", verdict));
}

// A draft is kept for its record until it is saved or discarded, through a reload too.
const draftName = () => `draft ${open.record.id}`;
const typed = () => ({ instruction: editor.instruction.value, response: editor.response.value });
const isDirty = () => ["instruction", "response"].some((field) => typed()[field] !== open.shown[field]);

function restoreDraft() {
  const draft = JSON.parse(sessionStorage.getItem(draftName()));
  for (const field of ["instruction", "response"]) editor[field].value = (draft ?? open.shown)[field];
  editor.hidden = !draft;
}

function closeEditor() {
  sessionStorage.removeItem(draftName());
  document.activeElement.blur();
  restoreDraft();
}

async function send(verdict, text = {}) {
  const { record, shown } = open;
  try {
    await post("/api/decisions", { record_id: record.id, verdict, sampled: filters.sample.checked, seen: [shown.instruction, shown.response], ...text });
  } catch (error) {
    if (error.status === 409) await show(record.id);
    throw error;
  }
}

async function saveEdit() {
  if (isDirty()) await send("edited", typed());
  closeEditor();
  await go();
}

// It acts at once or not at all: a key that waited its turn would land on a record that nobody has seen.
function decide(verdict) {
  if (!open || isBusy() || performance.now() - shownAt < LEAST_LOOK) return;
  if (isEditing() && !editor.reportValidity()) return;
  act(async () => {
    if (isEditing()) await saveEdit();
    await send(verdict);
    await (verdict === "cleared" ? go() : go({ step: 1, undecided: "on" }));
  });
}

async function undo() {
  const { record_id: id } = await post("/api/undo");
  if (!id) throw new Error("There is nothing to undo in this sitting. Take back clears an earlier decision.");
  await go({ at: id });
}

export const keys = {
  a: () => decide("accepted"),
  r: () => decide("rejected"),
  t: () => decide("cleared"),
  u: () => act(undo),
  e: () => { if (open) { editor.hidden = false; editor.response.focus(); } },
  Escape: () => {
    if (!isEditing()) return;
    if (isDirty()) say("The edit is not saved. Save it, or discard it.");
    else closeEditor();
  },
};

editor.oninput = () => sessionStorage.setItem(draftName(), JSON.stringify(typed()));
editor.onsubmit = (event) => { event.preventDefault(); act(saveEdit); };
editor.onreset = (event) => { event.preventDefault(); closeEditor(); };
