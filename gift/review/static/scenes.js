// The scenes view: a clip's people, dialogue and evidence, each of which can be corrected.
import { ask, field, menu } from "/correction.js";
import { $, act, button, element, get, percent, post, seconds } from "/page.js";
import * as player from "/player.js";
import { describe, drawTimeline } from "/timeline.js";

const DOUBTS_SHOWN = 5;
let scene = null;
let go = null;

export const path = "/api/clips";
export const none = "No clip matches.";
export const keys = {};
export const isEditing = () => false;

export function start(navigate) {
  go = navigate;
}

export function rows(page) {
  return page.clips.map(({ id, name, span, confidence }) => {
    const about = `${seconds(span.start)} to ${seconds(span.end)}${confidence < 1 ? ` · least sure: ${percent(confidence)}` : ""}`;
    return { id, about, text: name };
  });
}

export function close() {
  scene = null;
}

export async function show(id) {
  const isNew = id !== scene?.clip.clip_id;
  scene = await get(`${path}/${id}`);
  const { clip, doubts, corrections } = scene;
  $("doubts").replaceChildren(...doubts.slice(0, DOUBTS_SHOWN).map(drawDoubt));
  $("people").replaceChildren(...clip.people.map(drawPerson));
  $("dialogue").replaceChildren(...clip.turns.map(drawTurn));
  $("corrections").replaceChildren(...corrections.map(drawCorrection));
  $("chosen").textContent = "Click a piece of evidence below to relabel, retime or remove it.";
  drawTimeline($("timeline"), clip, { seek: player.seek, show: choose });
  if (isNew) $("timeline").scrollTop = 0;
  player.load(clip, { everyone: true });
  player.seek(clip.start + (isNew ? 0 : $("video").currentTime));
}

function correct(title, fields, request) {
  ask(title, fields, (values) => ({ clip_id: scene.clip.clip_id, ...request(values) }), go);
}

function nameOf(id) {
  if (!id) return "unsure who";
  const reference = scene.clip.people.find((person) => person.id === id)?.reference;
  return reference ? `${id}: ${reference}` : id;
}

function picture({ clip_id: clipId, mark }) {
  const query = new URLSearchParams({ time: mark.time, box: mark.box.map((edge) => Math.min(1, Math.max(0, edge))) });
  return element("img", { src: `${path}/${clipId}/face?${query}`, alt: `At ${seconds(mark.time)}`, title: seconds(mark.time), loading: "lazy" });
}

const facesOf = (id) => scene.cast.find((person) => person.id === id)?.faces ?? [];
const handMade = (item) => (item.corrections ? [element("small", { className: "corrected" }, "corrected")] : []);

function drawDoubt({ confidence, time, person, turn }) {
  const own = scene.clip.turns.find(({ id }) => id === turn);
  const what = own ? (person ? `Does ${person} speak` : "Who speaks") : `Is this ${person}`;
  const look = () => (own ? pointAt(own) : player.show({ start: time, person }));
  return element("li", {}, button(`${what} at ${seconds(time)}?${person ? ` ${percent(confidence)}` : ""}`, look));
}

function pointAt(turn) {
  const rows = [...$("dialogue").children];
  for (const [at, row] of rows.entries()) row.classList.toggle("doubted", scene.clip.turns[at] === turn);
  rows[scene.clip.turns.indexOf(turn)].scrollIntoView({ block: "nearest" });
  player.play(turn);
}

function drawPerson(person) {
  const here = facesOf(person.id).filter((face) => face.clip_id === scene.clip.clip_id);
  const pictures = here.map((face) => button(picture(face), () => player.show({ start: face.mark.time, person: person.id })));
  const actions = [
    button("Reword", () => reword(person)),
    button("Same as…", () => merge(person), { disabled: scene.cast.length < 2 }),
    button("Split", () => split(person), { disabled: facesOf(person.id).length < 2 }),
    button("Not a person", () => correct(`${person.id} is not a person`, [], () => ({ action: "not a person", person: person.id }))),
  ];
  const faces = element("div", { className: "faces" }, ...(pictures.length ? pictures : [element("small", {}, "not seen in this clip")]));
  return element("li", {}, element("b", {}, nameOf(person.id)), " ", ...handMade(person), faces, element("div", { className: "buttons" }, ...actions));
}

function reword(person) {
  const fields = [
    field("Words that pick them out", element("input", { name: "text", value: person.reference ?? "" })),
    field("In every clip of this video", element("input", { name: "everywhere", type: "checkbox" })),
  ];
  correct(`Reword ${person.id}`, fields, ({ text, everywhere }) => ({ action: "reword", person: person.id, text, everywhere: Boolean(everywhere) }));
}

function merge(person) {
  const others = scene.cast.filter(({ id }) => id !== person.id);
  const choices = others.map(({ id, faces }, at) => {
    return element("label", { className: "faces" }, element("input", { name: "kept", type: "radio", value: id, checked: at === 0 }), ...faces.slice(0, 3).map(picture), nameOf(id));
  });
  correct(`${person.id} is the same as`, choices, ({ kept }) => ({ action: "merge", person: kept, other: person.id }));
}

function split(person) {
  const faces = facesOf(person.id);
  const ticks = faces.map((face, at) => element("label", {}, element("input", { name: at, type: "checkbox" }), picture(face)));
  const request = (ticked) => ({ action: "split", person: person.id, tracks: faces.filter((_, at) => ticked[at]).map(({ mark }) => mark) });
  correct(`Which of these are not ${person.id}?`, [element("div", { className: "faces" }, ...ticks)], request);
}

function drawTurn(turn) {
  const speakers = [...scene.cast.map(({ id }) => [id, nameOf(id)]), ["new", "someone else"], ["unsure", "unsure who"]];
  const give = () => correct(`Who speaks at ${seconds(turn.start)}?`, [menu("person", speakers, turn.person ?? "unsure")], ({ person }) => ({ action: "speaker", item: turn.id, person }));
  const mend = () => correct("What is said?", [element("textarea", { name: "text", rows: 4, value: turn.text })], ({ text }) => ({ action: "words", item: turn.id, text }));
  const words = element("button", { className: "words", title: "Mend the words", onclick: mend }, turn.text || "(no words were made out)");
  const speaker = button(turn.person ?? "unsure who", give, { className: "speaker", title: "Give it to another speaker" });
  return element("li", {}, button(`▶ ${seconds(turn.start)}`, () => player.play(turn)), speaker, words, ...handMade(turn));
}

function choose(item) {
  player.show(item);
  const labels = Object.hasOwn(scene.labels, item.cue) ? scene.labels[item.cue] : null;
  const label = () => (labels ? menu("text", labels.map((own) => [own, own]), item.label) : element("input", { name: "text", value: item.label }));
  const time = (name) => field(name, element("input", { name, type: "number", step: "any", value: item[name] }));
  const actions = [
    button("Relabel", () => correct("What is it?", [label()], ({ text }) => ({ action: "relabel", item: item.id, text })), { disabled: labels?.length === 0 }),
    button("Retime", () => correct("When is it, in seconds?", [time("start"), time("end")], ({ start, end }) => ({ action: "retime", item: item.id, span: { start: Number(start), end: Number(end) } }))),
    button("Remove", () => correct("Remove this evidence", [], () => ({ action: "remove", item: item.id }))),
  ];
  const isFixed = scene.fixed_cues.includes(item.cue);
  $("chosen").replaceChildren(describe(item), " ", ...(isFixed ? [element("small", {}, "Correct it through its person or its turn.")] : actions));
}

function drawCorrection({ id, by, summary, state }) {
  const takeBack = () => act(async () => { await post("/api/corrections/take-back", { id }); await go(); });
  const action = state === "to be undone" ? [] : [button("Take back", takeBack)];
  return element("li", {}, element("span", {}, summary, " ", element("small", {}, `${by} · ${state}`)), ...action);
}
