import { describe, drawTimeline, element } from "/timeline.js";

const $ = (id) => document.getElementById(id);
const [filters, editor, video] = [$("filters"), $("editor"), $("video")];
const state = { page: null, at: 0, open: null, marked: null };
const [FURTHEST_BOX, CUT_SLACK] = [0.5, 0.01]; // Seconds.

// Actions run one after another, so that a quick second key acts on the record that the first one led to.
let queue = Promise.resolve();
function act(action) {
  queue = queue.then(() => { $("message").textContent = ""; return action(); }).catch((error) => { $("message").textContent = error.message; });
}

async function call(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => { throw new Error("The server has stopped; nothing more was saved."); });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  if (reply.estimate) showEstimate(reply.estimate);
  return reply;
}

function showEstimate({ value, low, high, count }) {
  const [share, from, to] = [value, low, high].map((part) => `${Math.round(100 * part)}%`);
  $("estimate").textContent = count ? `${share} true (95% interval ${from} to ${to}), from ${count} drawn at random` : "";
}

async function loadPage(offset, at = 0) {
  const query = new URLSearchParams(new FormData(filters));
  query.set("offset", offset);
  state.page = await call(`/api/records?${query}`);
  for (const [name, values] of Object.entries(state.page.facets)) {
    if (filters[name].length === 1) filters[name].append(...values.map((value) => new Option(value)));
  }
  const firstOpen = filters.sample.checked && at === 0 ? state.page.records.findIndex((row) => !row.verdict) : 0;
  if (firstOpen < 0 && offset + state.page.size < state.page.total) return loadPage(offset + state.page.size);
  await select(Math.min(Math.max(at, firstOpen), state.page.records.length - 1));
}

function drawList() {
  const { records, offset, total } = state.page;
  $("position").textContent = total ? `${offset + state.at + 1} of ${total}` : "No record matches.";
  $("list").replaceChildren(...records.map((row, at) => {
    const about = element("small", {}, `${row.task} · ${row.name}`);
    if (row.verdict) about.dataset.verdict = row.verdict;
    return element("li", { ariaCurrent: String(row.id === state.open?.record.id), onclick: () => act(() => select(at)) }, about, row.instruction);
  }));
  if (innerWidth > 860) $("list").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

async function select(at) {
  state.at = at;
  await open(state.page.records[at]?.id);
}

async function open(id) {
  const previous = state.open?.clip.clip_id;
  state.open = id ? await call(`/api/records/${id}`) : null;
  $("main").hidden = !id;
  const row = state.page.records.find((other) => other.id === id);
  if (row) row.verdict = state.open.decision?.verdict;
  drawList();
  if (!id) return;
  const { record, clip, decision } = state.open;
  $("about").textContent = `${record.kind} · ${record.task} · ${record.split} · ${clip.source_uri.split("/").pop()}`;
  $("about").dataset.verdict = decision?.verdict ?? "";
  for (const field of ["instruction", "response"]) $(field).textContent = editor[field].value = decision?.[field] ?? record[field];
  $("options").replaceChildren(...(record.options ?? []).map((option, at) => element("li", { className: at === record.answer_index ? "right" : "" }, option)));
  editor.hidden = true;
  const cited = clip.evidence.filter((item) => record.evidence_ids.includes(item.id));
  $("evidence").replaceChildren(...cited.map((item) => element("li", {}, element("button", { title: item.origin, onclick: () => show(item) }, describe(item)))));
  $("frames").replaceChildren(...(record.relevance?.selected ?? []).map((at) => {
    const time = clip.frame_times[at];
    return element("button", { onclick: () => seek(time) }, element("img", { src: `/api/records/${id}/frames/${at}`, alt: "" }), `${time.toFixed(1)} s`);
  }));
  drawTimeline($("timeline"), state.open, { seek, show });
  const isPhoto = clip.media === "image";
  [video.hidden, $("photo").hidden] = [isPhoto, !isPhoto];
  video.pause();
  if (clip.clip_id !== previous) (isPhoto ? $("photo") : video).src = `/api/records/${id}/${isPhoto ? "frames/0" : "media"}`;
  show(cited.find((item) => item.modality === "face") ?? cited[0] ?? { start: clip.start, box: [] });
}

function seek(time) {
  if (!video.hidden) video.currentTime = time - state.open.clip.start;
}

function show(item) {
  state.marked = item;
  seek(item.start);
  follow(item.start);
}

// A person has a track for each shot that shows them, and a box never carries over a cut.
function boxAt(clip, item, time) {
  const tracks = clip.tracks.filter((track) => track.person === item.person);
  if (!tracks.length) return item.box;
  const shotAt = (moment) => clip.shots?.findLastIndex((shot) => shot.start <= moment + CUT_SLACK);
  const near = tracks
    .flatMap((track) => track.times.map((moment, at) => ({ moment, gap: Math.abs(moment - time), box: track.boxes[at] })))
    .filter(({ moment, gap }) => gap < FURTHEST_BOX && shotAt(moment) === shotAt(time));
  return near.toSorted((a, b) => a.gap - b.gap)[0]?.box;
}

// Moves the playhead, and keeps the mark on the face that the chosen evidence is about.
function follow(time) {
  const { clip } = state.open;
  $("timeline").style.setProperty("--now", `${(100 * (time - clip.start)) / (clip.end - clip.start || 1)}%`);
  const box = boxAt(clip, state.marked, time);
  $("box").hidden = !box?.length;
  if (box?.length) {
    const [left, top, right, bottom] = box.map((side) => 100 * side);
    Object.assign($("box").style, { left: `${left}%`, top: `${top}%`, width: `${right - left}%`, height: `${bottom - top}%` });
  }
}

async function move(step) {
  const { records, offset, size, total } = state.page;
  const at = state.at + step;
  if (at >= 0 && at < records.length) return select(at);
  if (at < 0 && offset) return loadPage(Math.max(0, offset - size), size - 1);
  // Decided records have left a list that is filtered by decision, so the next page starts that much sooner.
  const status = filters.sample.checked ? "" : filters.status.value;
  const gone = status ? records.filter((row) => (row.verdict ?? "open") !== status).length : 0;
  return at > 0 && offset + size < total ? loadPage(offset + size - gone) : open(state.open?.record.id);
}

async function decide(verdict, text = {}) {
  if (!state.open) return;
  const { record, decision } = state.open;
  // Accepting a record that has been edited confirms the edit, and must not throw it away.
  if (verdict !== "accepted" || decision?.verdict !== "edited") {
    await call("/api/decisions", { record_id: record.id, verdict, sampled: filters.sample.checked || Boolean(decision?.sampled), ...text });
    const row = state.page.records.find((other) => other.id === record.id);
    if (row) row.verdict = verdict;
  }
  await (verdict === "edited" ? open(record.id) : move(1));
}

async function undo() {
  const { record_id: id } = await call("/api/undo", {});
  if (!id) throw new Error("There is nothing to undo.");
  const at = state.page.records.findIndex((row) => row.id === id);
  await (at >= 0 ? select(at) : open(id));
}

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  a: () => decide("accepted"),
  r: () => decide("rejected"),
  u: undo,
  e: () => { editor.hidden = false; editor.response.focus(); },
  Escape: () => { editor.hidden = true; document.activeElement.blur(); },
  "/": () => filters.search.focus(),
  " ": () => (video.paused ? video.play() : video.pause()),
};

document.addEventListener("keydown", (event) => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const typing = event.target.matches("textarea, input[type=search]") || (key === " " && event.target.matches("input, button, video, select"));
  if (key === "Enter" && (event.ctrlKey || event.metaKey) && !editor.hidden) editor.requestSubmit();
  else if (KEYS[key] && (!typing || key === "Escape") && !(event.ctrlKey || event.metaKey || event.altKey)) {
    event.preventDefault();
    act(KEYS[key]);
  }
});
for (const button of document.querySelectorAll("[data-key]")) button.onclick = () => act(KEYS[button.dataset.key]);
editor.onsubmit = (event) => {
  event.preventDefault();
  const text = Object.fromEntries(new FormData(editor));
  document.activeElement.blur();
  act(() => decide("edited", text));
};
filters.onsubmit = (event) => { event.preventDefault(); filters.search.blur(); };
filters.oninput = () => {
  for (const field of filters) field.disabled = field !== filters.sample && filters.sample.checked;
  act(() => loadPage(0));
};
video.ontimeupdate = () => state.open && follow(state.open.clip.start + video.currentTime);
act(() => loadPage(0));
