// What every part of the page uses. Text goes in through textContent and append only.

export const $ = (id) => document.getElementById(id);
export const percent = (share) => `${Math.round(100 * share)}%`;
export const seconds = (time) => `${time.toFixed(1)} s`;
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const button = (text, onclick, properties = {}) => element("button", { type: "button", onclick, ...properties }, text);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function say(text) {
  $("message").textContent = text;
}

let queue = Promise.resolve();
let waiting = 0;
export const isBusy = () => waiting > 0;

// Actions run one after another, so that replies cannot overtake each other.
export function act(action) {
  document.body.ariaBusy = String(++waiting > 0);
  queue = queue
    .then(() => { say(""); return action(); })
    .catch((error) => say(error.message))
    .finally(() => { document.body.ariaBusy = String(--waiting > 0); });
}

export function get(path, query = {}) {
  return call(`${path}?${new URLSearchParams({ ...query, by: $("reviewer").value })}`);
}

export function post(path, fields = {}) {
  const body = JSON.stringify({ ...fields, by: $("reviewer").value.trim() || null });
  return call(path, { method: "POST", headers: { "Content-Type": "application/json" }, body });
}

async function call(path, options) {
  const response = await fetch(path, options).catch(() => { throw new Error("The server has stopped; nothing more was saved."); });
  const reply = await response.json();
  if (!response.ok) throw Object.assign(new Error(reply.error), { status: response.status });
  if (reply.estimate) showProgress(reply);
  return reply;
}

function showProgress({ estimate: { value, low, high, count }, agreements, reviewer, waiting: corrections }) {
  $("reviewer").placeholder = reviewer;
  $("apply").textContent = corrections ? `Apply ${counted(corrections, "correction")}` : "Apply";
  $("estimate").textContent = count ? `${percent(value)} true (95% interval ${percent(low)} to ${percent(high)}), from ${count} drawn at random` : "";
  $("agreement").textContent = agreements.map(({ reviewers, share, kappa }) => {
    const beyondChance = kappa === null ? "" : `, kappa ${kappa.toFixed(2)}`;
    return `${reviewers.join(" and ")} agree on ${percent(share.value)} of ${share.count}${beyondChance}`;
  }).join("; ");
}
