// The send form.

import { fill, h } from "../src/components/dom.js";
import { press } from "./controls.js";
import { recipient } from "./guests.js";
import { sendAndLog } from "./log.js";
import { WHO_EVERYONE_IS } from "./outcomes.js";
import { byId } from "./page.js";
import { USERS } from "./session.js";
import { asUser, faultsIn, info } from "./stack.js";

/** @typedef {Record<string, string>} Values */

const form = /** @type {HTMLFormElement} */ (byId("send"));

/** @param {string} name */
const field = (name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));

export function setUpForm() {
  form.onsubmit = (event) => {
    event.preventDefault();
    press(byId("submit"), submit);
  };
  form.oninput = ({ target }) => clearFault(/** @type {HTMLInputElement} */ (target));
  field("to").onchange = () => {
    byId("audience").textContent = field("to").value === "everyone" ? WHO_EVERYONE_IS : "";
  };
}

export async function offerKinds() {
  /** @type {import("../src/types.js").Kind[]} A visitor has no token to ask with. */
  const kinds = await asUser(USERS[0], "/preferences/catalog?lang=en");
  const chosen = field("kind").value;
  const options = kinds.map(({ kind, label }) =>
    h("option", { value: kind, selected: kind === chosen }, label),
  );
  fill(field("kind"), ...options);
}

async function submit() {
  const values = /** @type {Values} */ (Object.fromEntries(new FormData(form)));
  form.querySelectorAll("input").forEach(clearFault);
  try {
    const collection = values.to === "user" ? "notifications" : "broadcasts";
    await sendAndLog(collection, values.title, await toMessage(values));
  } catch (error) {
    const faults = faultsIn(error).map(({ path, text }) => ({
      input: inputAt(path, values),
      text,
    }));
    if (!faults.length || faults.some(({ input }) => !input)) throw error;
    for (const { input, text } of faults) showFault(input, text);
    faults[0].input.focus();
  }
}

/** @param {Values} values What is left empty is left out. */
async function toMessage(values) {
  const { title, body, kind, to, delay } = values;
  const audience = { all: { user_ids: USERS }, everyone: { everyone: true } }[to] ?? recipient();
  const send_at = Number(delay)
    ? new Date(Date.parse((await info()).now) + Number(delay) * 1000)
    : undefined;
  const actions = actionIds(values).map((id) => ({ id, label: values[id], url: `/actions/${id}` }));
  return {
    title,
    body,
    kind,
    send_at,
    ...audience,
    url: values.url.trim() || undefined,
    image: values.image.trim() || undefined,
    icon: values.icon.trim() || undefined,
    actions: actions.length ? actions : undefined,
  };
}

/** @param {Values} values */
const actionIds = (values) => ["first", "second"].filter((id) => values[id]);

/**
 * @param {string[]} path A place in the message, such as `["actions", "0", "label"]`.
 * @param {Values} values
 */
const inputAt = ([name, index], values) =>
  field(name === "actions" ? actionIds(values)[Number(index)] : name);

/**
 * @param {HTMLInputElement} input
 * @param {string} text
 */
function showFault(input, text) {
  clearFault(input);
  const id = `${input.name}-fault`;
  const sentence = `${text[0].toUpperCase()}${text.slice(1)}.`;
  input.closest("label")?.after(h("small", { id, class: "fault", role: "alert" }, sentence));
  input.setAttribute("aria-invalid", "true");
  input.setAttribute("aria-describedby", id);
  input.closest("details")?.setAttribute("open", "");
}

/** @param {HTMLInputElement} input */
function clearFault(input) {
  document.getElementById(`${input.name}-fault`)?.remove();
  input.removeAttribute("aria-invalid");
  input.removeAttribute("aria-describedby");
}
