import { Pushkeep } from "../src/client.js";
import { fill, h } from "../src/components/dom.js";
import { defineComponents } from "../src/components.js";
import { simulatedDevice, thisBrowser } from "./devices.js";
import * as panels from "./panels.js";
import { batchEvents, FOR_DIGEST } from "./samples.js";
import { asSender, asUser, dev, tokenFor } from "./stack.js";

const { byId } = panels;
const POLL_MS = 1500;
const EVENT_GAP_MS = 500;
const USER = "pushkeep-demo-user";
const RECEIVER = "pushkeep-demo-receiver";

const user = /** @type {HTMLSelectElement} */ (byId("user"));
user.value = localStorage.getItem(USER) ?? "";
if (!user.value) user.selectedIndex = 0;

const canSimulate = "PushManager" in self && "Notification" in self;
const choice = localStorage.getItem(RECEIVER) ?? (navigator.onLine ? "browser" : "offline");
const simulated = canSimulate && choice !== "browser";
const receiver = simulated ? simulatedDevice() : thisBrowser();

// These two statements, and the elements in index.html, are all that a real site needs.
const pushkeep = new Pushkeep({
  apiUrl: location.origin,
  getToken: () => tokenFor(user.value),
  workerUrl: "/sw.js",
});
defineComponents(pushkeep);

/** @type {{title: string, path: string, answer: any}[]} */
let sends = [];
let refreshes = 0;
/** The API is asked only for a few polls after something happens, to keep the terminal readable. */
let pollsLeft = 0;

function stayAlert() {
  pollsLeft = 3;
}

async function refreshFromStack() {
  const [pushes, mail, { now }] = await Promise.all([
    receiver.shown(),
    dev("GET", "mail"),
    dev("GET", "info"),
  ]);
  panels.drawPushes(pushes, run);
  panels.drawMail(mail);
  byId("clock").textContent = panels.formatTime(now);
}

async function refreshFromApi() {
  const ticket = ++refreshes;
  const [records, journal, answers] = await Promise.all([
    asUser(user.value, "/webpush/subscriptions"),
    asUser(user.value, "/webpush/journal?limit=5"),
    // One that has passed its retention stays as it was last seen.
    Promise.all(sends.map(({ path, answer }) => asSender("GET", path).catch(() => answer))),
  ]);
  if (ticket !== refreshes) return;
  if (sends.some(({ answer }, index) => answer.status !== answers[index].status)) {
    pushkeep.dispatchEvent(new Event("inboxchange"));
  }
  if (answers.some(({ status }) => ["pending", "running"].includes(status))) stayAlert();
  sends = sends.map((send, index) => ({ ...send, answer: answers[index] }));
  const recordId = pushkeep.records[0]?.recordId ?? journal[0]?.recordId;
  panels.drawStates(records.find((/** @type {any} */ record) => record.recordId === recordId));
  panels.drawJournal(journal);
  panels.drawSends(
    sends,
    (path) => run(() => asSender("DELETE", path)),
    (path) => run(() => retract(path)),
  );
}

/** @param {() => Promise<unknown>} work */
async function run(work) {
  byId("problem").textContent = "";
  try {
    await work();
    stayAlert();
    await Promise.all([refreshFromStack(), refreshFromApi()]);
  } catch (error) {
    byId("problem").textContent = /** @type {Error} */ (error).message;
  }
}

async function poll() {
  if (!document.hidden) {
    // A stack that has stopped is reported by the next thing the person does.
    await Promise.allSettled([refreshFromStack(), pollsLeft-- > 0 && refreshFromApi()]);
  }
  setTimeout(poll, POLL_MS);
}

/** @param {HTMLFormElement} form */
async function send(form) {
  const { title, body, kind, to, delay, ...extras } = /** @type {Record<string, string>} */ (
    Object.fromEntries(new FormData(form))
  );
  const audience = {
    user: { user_id: user.value },
    all: { user_ids: [...user.options].map((option) => option.value) },
    everyone: { everyone: true },
  }[to];
  const send_at = Number(delay)
    ? new Date(Date.parse((await dev("GET", "info")).now) + Number(delay) * 1000)
    : undefined;
  const collection = to === "user" ? "notifications" : "broadcasts";
  await post(collection, title, { title, body, kind, send_at, ...audience, ...rich(extras) });
}

/** @param {Record<string, string>} fields What is left empty is left out. */
function rich({ image, icon, first, second }) {
  const actions = Object.entries({ first, second })
    .filter(([, label]) => label)
    .map(([id, label]) => ({ id, label, url: `/inbox?action=${id}` }));
  return {
    image: image || undefined,
    icon: icon || undefined,
    actions: actions.length ? actions : undefined,
  };
}

/**
 * Sends, and follows it in the delivery log. A batch's events share one line there.
 * @param {string} collection
 * @param {string} title
 * @param {object} message
 */
async function post(collection, title, message) {
  const answer = await asSender("POST", collection, message);
  const path = `${collection}/${answer.id}`;
  refreshes++;
  sends = [{ title, path, answer }, ...sends.filter((send) => send.path !== path)].slice(0, 4);
  pushkeep.dispatchEvent(new Event("inboxchange"));
}

/** @param {string} path */
async function retract(path) {
  await asSender("POST", `${path}/retract`);
  pushkeep.dispatchEvent(new Event("inboxchange"));
}

/** @param {import("./samples.js").BatchRule} rule */
async function sendBatch(rule) {
  const user_id = user.value;
  for (const facts of batchEvents(rule)) {
    await post("notifications", `Batch of ${rule.id}`, { user_id, rule_id: rule.id, facts });
    // So that the row can be seen to grow.
    await new Promise((resolve) => setTimeout(resolve, EVENT_GAP_MS));
  }
}

async function offerBatch() {
  /** @type {import("./samples.js").BatchRule[]} */
  const rules = await dev("GET", "batch-rules");
  const rule = rules.find(({ id }) => id === "new_comment") ?? rules[0];
  if (!rule) {
    byId("batch-note").textContent = "No rule in this catalogue has a batch. Add one to try it.";
    return;
  }
  if (rule.id !== "new_comment") byId("send-batch").textContent = "Send five events";
  byId("batch-rule").textContent = `${rule.id} · ${Math.round(rule.window_seconds / 60)} min`;
  byId("batch-buttons").hidden = false;
  byId("send-batch").onclick = () => run(() => sendBatch(rule));
  byId("end-window").onclick = () => run(() => moveClock(rule.window_seconds));
}

async function startDigest() {
  const user_id = user.value;
  const { email } = await pushkeep.preferences.get();
  await asSender("PATCH", `participants/${user_id}/preferences`, {
    email: email ?? `${user_id}@example.org`,
    email_verified: true,
    channel_email: true,
    email_digest: "daily",
  });
  pushkeep.dispatchEvent(new Event("preferenceschange"));
  const kinds = await pushkeep.preferences.kinds();
  const kind = kinds.find((each) => each.editable && each.enabled && each.channels.email)?.kind;
  for (const sample of FOR_DIGEST) {
    await post("notifications", sample.title, { user_id, kind, ...sample });
  }
}

/** @param {number} seconds */
async function moveClock(seconds) {
  await dev("POST", "clock", { advance_seconds: seconds });
  pushkeep.dispatchEvent(new Event("inboxchange"));
}

/** @param {"browser" | "simulated" | "offline"} next */
async function switchReceiver(next) {
  await pushkeep.disable();
  localStorage.setItem(RECEIVER, next);
  location.reload();
}

const form = /** @type {HTMLFormElement} */ (byId("send"));
form.onsubmit = (event) => {
  event.preventDefault();
  run(() => send(form));
};
user.onchange = () => {
  localStorage.setItem(USER, user.value);
  run(() => pushkeep.sync());
};
byId("start-digest").onclick = () => run(startDigest);
byId("forget").onclick = () => run(receiver.forget);
byId("visit").onclick = () => run(() => pushkeep.sync());
byId("switch-device").hidden = !canSimulate;
byId("switch-device").onclick = () =>
  run(() => switchReceiver(simulated ? "browser" : "simulated"));
for (const button of document.querySelectorAll("button")) {
  if (button.dataset.advance)
    button.onclick = () => run(() => moveClock(Number(button.dataset.advance)));
}
pushkeep.addEventListener("inboxchange", stayAlert);
pushkeep.addEventListener("statechange", () => {
  stayAlert();
  if (pushkeep.state === "push-service-error" && !simulated) run(() => switchReceiver("offline"));
});

if (simulated) {
  byId("device-name").textContent = "Simulated device";
  byId("switch-device").textContent = "Use this browser";
  byId("device-note").textContent =
    choice === "offline"
      ? "Your browser’s push service is out of reach, so a local one decrypts each push."
      : "A local push service checks and decrypts each push.";
}

run(async () => {
  const kinds = await pushkeep.preferences.kinds("en");
  const options = kinds.map(({ kind, label }) => h("option", { value: kind }, label));
  fill(/** @type {HTMLElement} */ (form.elements.namedItem("kind")), ...options);
  await offerBatch();
}).then(poll);
