// The list, the place in it, and the keyboard. The address holds the filters and the place, so a reload keeps both.
import { isOpen as isCorrecting } from "/correction.js";
import { $, act, element, get, post, say } from "/page.js";
import { toggle } from "/player.js";
import * as records from "/records.js";
import * as scenes from "/scenes.js";

const VIEWS = { records, scenes };
const POLL = 500; // Milliseconds.
const filters = $("filters");
const saved = new URLSearchParams(location.hash.slice(1));
const places = { records: saved.get("records") ?? "", scenes: saved.get("scenes") ?? "" };
let keystrokes = 0;
let name = saved.get("view") === "scenes" ? "scenes" : "records";

const chosen = () => Object.fromEntries(new FormData(filters));

async function go({ at = places[name], ...move } = {}) {
  const view = VIEWS[name];
  const page = await get(view.path, { ...chosen(), at, ...move });
  const rows = view.rows(page);
  const current = rows[page.position - page.offset];
  places[name] = current?.id ?? "";
  history.replaceState(null, "", `#${new URLSearchParams({ view: name, ...chosen(), ...places })}`);
  document.body.dataset.view = name;
  $("main").hidden = !current;
  if (current) await view.show(current.id);
  else view.close();
  $("position").textContent = current ? `${page.position + 1} of ${page.total}` : view.none;
  $("list").replaceChildren(...rows.map((row) => {
    const about = element("small", {}, row.about);
    if (row.verdict) about.dataset.verdict = row.verdict;
    return element("li", { ariaCurrent: String(row === current), onclick: () => act(() => go({ at: row.id })) }, about, row.text);
  }));
  if (innerWidth > 860) $("list").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

function switchTo(next) {
  if (name === "records" && next === "scenes") places.scenes = records.clipId() ?? places.scenes;
  VIEWS[name].close();
  name = next;
  if (next === "scenes") filters.search.value = "";
  disableUnused();
  return go();
}

function disableUnused() {
  for (const field of filters) field.disabled = name === "records" && field !== filters.sample && filters.sample.checked;
}

async function apply() {
  let state = await post("/api/apply");
  while (state.running) {
    say("Applying. Records are written and verified again; nothing is perceived again.");
    await new Promise((resolve) => setTimeout(resolve, POLL));
    state = await get("/api/apply");
  }
  VIEWS[name].close();
  await go();
  say(state.said);
}

async function start() {
  const { facets } = await get(records.path);
  for (const [facet, values] of Object.entries(facets)) filters[facet].append(...values.map((value) => new Option(value)));
  for (const field of filters) {
    if (field.type === "checkbox") field.checked = saved.has(field.name);
    else field.value = saved.get(field.name) ?? "";
  }
  disableUnused();
  await go();
}

const KEYS = {
  j: () => act(() => go({ step: 1 })),
  k: () => act(() => go({ step: -1 })),
  s: () => act(() => switchTo(name === "records" ? "scenes" : "records")),
  "/": () => filters.search.focus(),
  " ": toggle,
};
const actionOf = (key) => VIEWS[name].keys[key] ?? KEYS[key];
const takesKeys = (target) => target.matches("textarea, select, input:not([type=range])") || isCorrecting();

document.addEventListener("keydown", (event) => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (key === "Enter" && (event.ctrlKey || event.metaKey) && VIEWS[name].isEditing()) return $("editor").requestSubmit();
  if (key === "Escape" && !isCorrecting()) event.target.blur?.();
  else if (takesKeys(event.target)) return;
  if (key === "Enter" && event.repeat) event.preventDefault();
  if (!actionOf(key) || event.ctrlKey || event.metaKey || event.altKey) return;
  // While the editor is open, letters are words that lost their place, and never commands.
  if (VIEWS[name].isEditing() && key !== "Escape") return $("editor").response.focus();
  event.preventDefault();
  if (!event.repeat || "jk".includes(key)) actionOf(key)();
});
// Firefox presses a focused button when Space comes up.
document.addEventListener("keyup", (event) => {
  if (event.key === " " && !takesKeys(event.target)) event.preventDefault();
});
// What was clicked must not keep the keyboard, or the next key would work it again.
document.addEventListener("click", (event) => {
  if (!event.detail || isCorrecting()) return;
  const control = event.target.closest("button, summary, label, [type=checkbox]");
  if (control) setTimeout(() => document.activeElement.matches("button, summary, [type=checkbox]") && document.activeElement.blur());
});

for (const node of document.querySelectorAll("[data-key]")) node.onclick = () => actionOf(node.dataset.key)();
for (const node of $("views").children) node.onclick = () => act(() => switchTo(node.dataset.view));
$("apply").onclick = () => act(apply);
$("reviewer").value = localStorage.getItem("reviewer") ?? "";
$("reviewer").onchange = () => { localStorage.setItem("reviewer", $("reviewer").value); $("reviewer").blur(); act(go); };
filters.onsubmit = (event) => { event.preventDefault(); filters.search.blur(); };
filters.oninput = () => {
  const own = ++keystrokes;
  disableUnused();
  act(() => own === keystrokes && go({ at: "" }));
};
records.start(go);
scenes.start(go);
act(start);
