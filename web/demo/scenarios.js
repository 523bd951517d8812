// The ready-made buttons: a batch, a digest, a lost subscription and the clock.

import { onPress, pause } from "./controls.js";
import { recipient } from "./guests.js";
import { sendAndLog } from "./log.js";
import { byId } from "./page.js";
import { batchEvents, FOR_DIGEST } from "./samples.js";
import { announce, isSignedIn, pushkeep, receiver, user } from "./session.js";
import { asSender, dev } from "./stack.js";

/** @import { BatchRule } from "./samples.js" */

const EVENT_GAP_MS = 500;

export function setUpScenarios() {
  byId("start-digest").onclick = onPress(startDigest);
  byId("forget").onclick = onPress(receiver.forget);
  byId("visit").onclick = onPress(() => pushkeep.sync());
  for (const button of document.querySelectorAll("button")) {
    const seconds = Number(button.dataset.advance);
    if (seconds) button.onclick = onPress(() => moveClock(seconds));
  }
}

export async function offerBatch() {
  /** @type {BatchRule[]} */
  const rules = await dev("GET", "batch-rules");
  const rule = rules.find(({ id }) => id === "new_comment") ?? rules[0];
  byId("no-batch").hidden = Boolean(rule);
  byId("batch-buttons").hidden = !rule;
  byId("batch-rule").textContent = "";
  if (!rule) return;
  byId("batch-rule").textContent = `${rule.id} · ${Math.round(rule.window_seconds / 60)} min`;
  byId("send-batch").textContent = `Send five ${rule.id === "new_comment" ? "comments" : "events"}`;
  byId("send-batch").onclick = onPress(() => sendBatch(rule));
  byId("end-window").onclick = onPress(() => moveClock(rule.window_seconds));
}

/** @param {BatchRule} rule */
async function sendBatch(rule) {
  const to = recipient();
  for (const facts of batchEvents(rule)) {
    await sendAndLog("notifications", `Batch of ${rule.id}`, { ...to, rule_id: rule.id, facts });
    // So that the row can be seen to grow.
    await pause(EVENT_GAP_MS);
  }
}

async function startDigest() {
  if (!isSignedIn()) throw new Error("A guest gets no email. Sign in as someone to try a digest.");
  const user_id = user.value;
  const { email } = await pushkeep.preferences.get();
  await asSender("PATCH", `participants/${user_id}/preferences`, {
    email: email ?? `${user_id}@example.org`,
    email_verified: true,
    channel_email: true,
    email_digest: "daily",
  });
  announce("preferenceschange");
  const kinds = await pushkeep.preferences.kinds();
  const kind = kinds.find((each) => each.editable && each.enabled && each.channels.email)?.kind;
  for (const sample of FOR_DIGEST) {
    await sendAndLog("notifications", sample.title, { user_id, kind, ...sample });
  }
}

/** @param {number} seconds */
async function moveClock(seconds) {
  await dev("POST", "clock", { advance_seconds: seconds });
  announce("inboxchange");
}
