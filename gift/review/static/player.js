// Plays a clip, with boxes on faces. Its controls lie below the picture, so that they never cover one.
import { $, element, seconds } from "/page.js";

const [FURTHEST_BOX, CUT_SLACK, AFTER_EVIDENCE] = [0.5, 0.01, 0.3]; // Seconds.
const video = $("video");
let clip = null;
let marked = null;
let stopAt = Infinity;
let showsEveryone = false;

export function load(next, { everyone = false } = {}) {
  const isPhoto = next.media === "image";
  video.pause();
  if (next.clip_id !== clip?.clip_id) (isPhoto ? $("photo") : video).src = `/api/clips/${next.clip_id}/${isPhoto ? "frames/0" : "media"}`;
  [clip, marked, showsEveryone] = [next, null, everyone];
  video.hidden = next.media !== "video";
  $("photo").hidden = !isPhoto;
  $("no-picture").hidden = next.media !== "audio";
  $("controls").hidden = isPhoto;
  $("scrub").max = clip.end - clip.start;
}

export function seek(time) {
  stopAt = Infinity;
  if (clip.media !== "image") video.currentTime = time - clip.start;
  follow(time);
}

export function show(item) {
  marked = item;
  seek(item.start);
}

export function play(span, item = span) {
  marked = item;
  seek(span.start);
  stopAt = span.end + AFTER_EVIDENCE;
  if (clip.media !== "image") video.play().catch(() => {}); // A pause that comes first rejects it.
}

export function toggle() {
  stopAt = Infinity;
  if (!clip || clip.media === "image") return;
  if (video.paused) video.play().catch(() => {});
  else video.pause();
}

// A person has a track for each shot that shows them, and a box never carries over a cut.
function boxAt(person, time) {
  const shotAt = (moment) => clip.shots?.findLastIndex((shot) => shot.start <= moment + CUT_SLACK);
  const near = clip.tracks
    .filter((track) => track.person === person)
    .flatMap((track) => track.times.map((moment, at) => ({ moment, gap: Math.abs(moment - time), box: track.boxes[at] })))
    .filter(({ moment, gap }) => gap < FURTHEST_BOX && shotAt(moment) === shotAt(time));
  return near.toSorted((a, b) => a.gap - b.gap)[0]?.box;
}

function drawn(box, properties, ...label) {
  const node = element("div", properties, ...label);
  const [left, top, right, bottom] = box.map((side) => 100 * side);
  Object.assign(node.style, { left: `${left}%`, top: `${top}%`, width: `${right - left}%`, height: `${bottom - top}%` });
  return node;
}

function follow(time) {
  $("timeline").style.setProperty("--now", `${(100 * (time - clip.start)) / (clip.end - clip.start || 1)}%`);
  $("scrub").value = time - clip.start;
  $("clock").textContent = seconds(time);
  const isTracked = clip.tracks.some((track) => track.person === marked?.person);
  const own = isTracked ? boxAt(marked.person, time) : marked?.box;
  const others = showsEveryone ? clip.people.map(({ id }) => [id, boxAt(id, time)]).filter(([, box]) => box) : [];
  $("boxes").replaceChildren(
    ...others.map(([id, box]) => drawn(box, { className: "named" }, element("span", {}, id))),
    ...(own?.length ? [drawn(own, { id: "box" })] : []),
  );
}

function followPlaying() {
  const time = clip.start + video.currentTime;
  if (time >= stopAt) video.pause();
  follow(time);
  if (!video.paused) requestAnimationFrame(followPlaying);
}

video.onplay = () => { $("play").textContent = "Pause"; followPlaying(); };
video.onpause = () => { $("play").textContent = "Play"; };
video.onclick = toggle;
$("scrub").oninput = () => seek(clip.start + $("scrub").valueAsNumber);
