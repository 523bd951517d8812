// Who is signed in, what receives their pushes, and the client that the components use.

import { Pushkeep } from "../src/client.js";
import { defineComponents } from "../src/components.js";
import { simulatedDevice, thisBrowser } from "./devices.js";
import { byId } from "./page.js";
import { tokenFor } from "./stack.js";

const USER = "pushkeep-demo-user";
const RECEIVER = "pushkeep-demo-receiver";

export const user = /** @type {HTMLSelectElement} */ (byId("user"));

export const USERS = [...user.options]
  .map(({ value }) => value)
  .filter((name) => name !== "nobody");
export const isSignedIn = () => USERS.includes(user.value);

function showStoredUser() {
  user.value = localStorage.getItem(USER) ?? "";
  if (!user.value) user.selectedIndex = 0;
}
showStoredUser();

export const canSimulate = "PushManager" in self && "Notification" in self;
// Stored, so that a tab opened later makes the same choice.
if (!navigator.onLine && !localStorage.getItem(RECEIVER)) localStorage.setItem(RECEIVER, "offline");
const choice = localStorage.getItem(RECEIVER) ?? "browser";
export const isOffline = choice === "offline";
export const isSimulated = canSimulate && choice !== "browser";
export const receiver = isSimulated ? simulatedDevice() : thisBrowser();

// These two statements, and the elements in index.html, are all that a real site needs.
export const pushkeep = new Pushkeep({
  apiUrl: location.origin,
  getToken: () => (isSignedIn() ? tokenFor(user.value) : null),
  guests: true,
  workerUrl: "/sw.js",
});
defineComponents(pushkeep);

/**
 * Has the components load again, after a change that the client did not make.
 * @param {"inboxchange" | "preferenceschange"} change
 */
export const announce = (change) => pushkeep.dispatchEvent(new Event(change));

/** @param {"browser" | "simulated" | "offline"} next */
export async function switchReceiver(next) {
  await pushkeep.disable();
  localStorage.setItem(RECEIVER, next);
  location.reload();
}

user.onchange = () => {
  localStorage.setItem(USER, user.value);
  pushkeep.sync();
};

// A link opens another tab of this page. Tabs share one subscription, so they must agree on both.
addEventListener("storage", ({ key }) => {
  if (key === RECEIVER) location.reload();
  if (key === USER) {
    showStoredUser();
    pushkeep.sync();
  }
});
