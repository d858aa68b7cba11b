// The dialog in which a correction is made. It says what the correction touches before it is saved.
import { $, act, counted, element, post, say } from "/page.js";

const dialog = $("correction");
const form = dialog.firstElementChild;
let previews = 0;

export const isOpen = () => dialog.open;
export const field = (label, input) => element("label", {}, label, input);
export const menu = (name, choices, chosen) => element("select", { name }, ...choices.map(([value, text]) => new Option(text, value, false, value === chosen)));

// `request` gives the correction from the form's values, and `done` redraws the page.
export function ask(title, fields, request, done) {
  const asked = () => request(Object.fromEntries(new FormData(form)));
  form.querySelector("h2").textContent = title;
  $("fields").replaceChildren(...fields);
  form.oninput = () => preview(asked());
  form.onreset = () => dialog.close();
  form.onsubmit = (event) => {
    event.preventDefault();
    const fixed = asked();
    $("confirm").disabled = true;
    act(async () => {
      const { touches } = await post("/api/corrections", fixed).finally(() => dialog.close());
      await done();
      say(`Saved. Apply rewrites or withdraws ${counted(touches, "record")}.`);
    });
  };
  $("touches").textContent = "";
  dialog.showModal();
  preview(asked());
}

async function preview(request) {
  const number = ++previews;
  $("confirm").disabled = true;
  const reply = await post("/api/corrections", { ...request, preview: true }).catch((error) => ({ error }));
  if (number !== previews) return;
  $("touches").textContent = reply.error?.message ?? `This touches ${counted(reply.touches, "record")}: ${reply.summary}.`;
  $("touched").replaceChildren(...(reply.questions ?? []).map((question) => element("li", {}, question)));
  $("confirm").disabled = Boolean(reply.error);
}
