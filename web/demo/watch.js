// Keeps the page in step with the stack, also while that stops and starts again.

import { request } from "../src/http.js";
import { presses } from "./controls.js";
import { offerGuests, viewerToken } from "./guests.js";
import { hasSendsUnderWay, LOG_KEY, refreshLog } from "./log.js";
import { byId, formatTime } from "./page.js";
import { drawJournal, drawMail, drawPushes, drawStates } from "./panels.js";
import { announce, pushkeep, receiver } from "./session.js";
import { dev, explain, info } from "./stack.js";

/** @import { Info } from "./stack.js" */

const POLL_MS = 1500;
// Each API call is a line in the terminal, so the API is asked only a few times after something
// happens, while a send is under way, and when the stack's clock has moved on by a minute.
const POLLS_AFTER_A_CHANGE = 3;
const MAX_AGE_MS = 60_000;

let pollsLeft = POLLS_AFTER_A_CHANGE;
let lastAskedAt = 0;
let endPause = () => {};
/** @type {string | undefined} */
let runId;

/** @param {() => Promise<unknown>} loadCatalog Called once for each run of the stack. */
export async function watch(loadCatalog) {
  presses.addEventListener("done", pollNow);
  pushkeep.addEventListener("inboxchange", pollNow);
  pushkeep.addEventListener("statechange", pollNow);
  document.addEventListener("visibilitychange", () => document.hidden || pollNow());
  addEventListener("storage", ({ key }) => key === LOG_KEY && pollNow());

  while (true) {
    const paused = new Promise((resolve) => {
      endPause = () => resolve(null);
    });
    if (pollsLeft || !document.hidden) await poll(loadCatalog);
    setTimeout(endPause, POLL_MS);
    await paused;
  }
}

function pollNow() {
  pollsLeft = POLLS_AFTER_A_CHANGE;
  endPause();
}

/** @param {() => Promise<unknown>} loadCatalog */
async function poll(loadCatalog) {
  const expectsChange = pollsLeft > 0;
  if (expectsChange) pollsLeft--;
  try {
    const stack = await info();
    if (stack.run_id !== runId) {
      offerGuests(stack);
      await loadCatalog();
      if (runId) await startOver();
      runId = stack.run_id;
      lastAskedAt = 0;
    }
    const isOld = Date.parse(stack.now) - lastAskedAt >= MAX_AGE_MS;
    if (expectsChange || isOld || hasSendsUnderWay(stack.now)) await refreshFromApi(stack);
    await refreshFromStack(stack);
    showOutage("");
  } catch (error) {
    lastAskedAt = 0;
    showOutage(`${explain(error)} What you see may be out of date.`);
  }
}

/** @param {string} text Set only when it changes, or a screen reader would repeat it. */
function showOutage(text) {
  if (byId("outage").textContent !== text) byId("outage").textContent = text;
}

async function startOver() {
  byId("problem").textContent = "";
  byId("sends").dataset.empty = "The stack has restarted, and keeps nothing from its last run.";
  await pushkeep.sync();
  announce("inboxchange");
  announce("preferenceschange");
}

/** @param {Info} stack */
async function refreshFromStack({ now }) {
  const [pushes, mail] = await Promise.all([receiver.shown(), dev("GET", "mail")]);
  drawPushes(pushes);
  drawMail(mail);
  byId("clock").textContent = formatTime(now);
}

/** @param {Info} stack */
async function refreshFromApi(stack) {
  const token = await viewerToken();
  /** @param {string} path */
  const list = async (path) => (token ? (await request("GET", path, token)).data : []);
  const [records, journal] = await Promise.all([
    list("/webpush/subscriptions"),
    list("/webpush/journal?limit=5"),
    refreshLog(stack),
  ]);
  const recordId = pushkeep.records[0]?.recordId ?? journal[0]?.recordId;
  drawStates(records.find((/** @type {any} */ record) => record.recordId === recordId));
  drawJournal(journal);
  lastAskedAt = Date.parse(stack.now);
}
