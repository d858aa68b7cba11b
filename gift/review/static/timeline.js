// Draws a clip's lanes.
import { element } from "/page.js";

const HUES = { happy: "#eab308", sad: "#3b82f6", angry: "#ef4444", fearful: "#a855f7", disgusted: "#22c55e", surprised: "#f97316", positive: "#eab308", negative: "#3b82f6" };

export function describe(item) {
  const what = item.cue === "line" ? `“${item.quote}”` : item.label;
  const sure = item.confidence == null ? "" : ` (${Math.round(100 * item.confidence)}%)`;
  return `${item.start.toFixed(1)}–${item.end.toFixed(1)} s · ${item.modality} · ${what}${sure}${item.corrections ? " · corrected" : ""}`;
}

const shortened = (reference) => reference.replace("the person ", "");

// Where people are linked, each has their own lanes, whether they are seen or heard.
function laneOf(item, clip) {
  const person = clip.people?.find(({ id }) => id === item.person);
  if (person) {
    const who = shortened(person.sight_reference ?? person.reference ?? person.voice_reference ?? person.id);
    const emotion = item.modality === "face" ? "expression" : `${item.modality} emotion`;
    return `${who}: ${{ presence: "in view", line: "words", turn: "speaks", emotion }[item.cue] ?? item.cue}`;
  }
  if (item.cue === "presence") return null;
  if (item.modality === "face") {
    const who = shortened(item.place ?? "a face") + (item.person && clip.tracks.length > 3 ? ` (${item.person})` : "");
    return `${who}: ${item.cue === "emotion" ? "expression" : item.cue}`;
  }
  const name = { line: "words", turn: "voice: turns", event: "sounds" }[item.cue] ?? `${item.modality}: ${item.cue}`;
  return clip.people?.length && ["voice", "words"].includes(item.modality) ? `unsure who, ${name}` : name;
}

export function drawTimeline(root, clip, { record, seek, show }) {
  const length = clip.end - clip.start;
  const percent = (time) => (100 * (time - clip.start)) / length;
  const rails = new Map();
  const rail = (name) => {
    if (!rails.has(name)) {
      const node = element("div", { className: "rail" });
      node.onclick = (event) => {
        const { left, width } = node.getBoundingClientRect();
        if (!event.target.closest("button")) seek(clip.start + (length * (event.clientX - left)) / width);
      };
      rails.set(name, node);
    }
    return rails.get(name);
  };
  const block = (name, span, text, onclick) => {
    const node = element("button", { textContent: text, onclick });
    Object.assign(node.style, { left: `${percent(span.start)}%`, width: `${percent(span.end) - percent(span.start)}%` });
    rail(name).append(node);
    return node;
  };
  root.replaceChildren();
  if (!length) {
    root.append(...clip.evidence.map((item) => element("button", { onclick: () => show(item) }, describe(item))));
    return;
  }

  const order = ["face", "voice", "words", "sound", "scene"];
  const owner = (item) => {
    const at = clip.people?.findIndex(({ id }) => id === item.person) ?? -1;
    return at < 0 ? "other" : at;
  };
  const rank = (item) => `${owner(item)} ${order.indexOf(item.modality)} ${item.modality === "face" ? item.person : ""} ${{ presence: 0, emotion: 1 }[item.cue] ?? item.cue}`;
  for (const item of clip.evidence.toSorted((a, b) => rank(a).localeCompare(rank(b), "en", { numeric: true }))) {
    const name = laneOf(item, clip);
    if (!name) continue;
    const text = { line: item.quote, turn: (!item.person && item.speaker) || "speech" }[item.cue] ?? item.label;
    const node = block(name, item, text, () => show(item));
    node.title = describe(item);
    node.classList.toggle("cited", Boolean(record?.evidence_ids.includes(item.id)));
    if (Object.hasOwn(HUES, item.label)) node.style.setProperty("--hue", HUES[item.label]);
  }
  const lines = clip.evidence.filter((item) => item.cue === "line");
  for (const word of clip.words.filter((word) => !lines.some((line) => line.start <= word.start && word.end <= line.end))) {
    block("words, unsure", word, word.text, () => seek(word.start)).title = word.text;
  }
  if (record?.relevance) drawRelevance(rail("relevance"), record.relevance, clip.frame_times.map(percent));

  const ticks = [0, 1, 2, 3, 4].map((quarter) => element("span", {}, `${(clip.start + (length * quarter) / 4).toFixed(1)} s`));
  for (const [name, node] of [...rails, ["", element("div", { className: "ticks" }, ...ticks)]]) {
    root.append(element("div", { className: "lane" }, element("span", {}, name), node));
  }
}

function drawRelevance(rail, { scores, selected }, lefts) {
  const space = "http://www.w3.org/2000/svg";
  const [svg, line] = ["svg", "polyline"].map((tag) => document.createElementNS(space, tag));
  const top = (at) => 88 - 76 * scores[at];
  svg.setAttribute("viewBox", "0 0 100 100");
  svg.setAttribute("preserveAspectRatio", "none");
  line.setAttribute("points", lefts.map((left, at) => `${left},${top(at)}`).join(" "));
  svg.append(line);
  rail.classList.add("tall");
  rail.append(svg);
  for (const at of selected) {
    const dot = element("i");
    Object.assign(dot.style, { left: `${lefts[at]}%`, top: `${top(at)}%` });
    rail.append(dot);
  }
}
