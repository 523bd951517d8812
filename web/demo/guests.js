// The page with nobody signed in, and the button that claims its guest.

import { request } from "../src/http.js";
import { onPress } from "./controls.js";
import { byId } from "./page.js";
import { isSignedIn, pushkeep, user } from "./session.js";
import { tokenFor } from "./stack.js";

const CLAIMS = {
  claimed: "Claimed. The subscription is this user’s, and the guest is erased.",
  "no-guest": "This browser has no guest.",
  "signed-out": "Sign in as someone first.",
};

export function setUpGuests() {
  const status = byId("guest-status");
  byId("claim").onclick = onPress(async () => {
    status.textContent = CLAIMS[(await pushkeep.claim()).status];
  });
  /** @type {string | undefined} */
  let shownFor;
  pushkeep.addEventListener("statechange", () => {
    const { guestId } = pushkeep;
    if (shownFor !== (guestId ?? user.value)) status.textContent = guestId && `You are ${guestId}.`;
    shownFor = guestId ?? user.value;
  });
}

/** @param {import("./stack.js").Info} stack */
export function offerGuests({ environment }) {
  // The spellings that the stack reads as true.
  const areAllowed = /^(true|t|yes|y|on|1)$/i.test(environment.ALLOW_GUESTS);
  byId("no-guests").hidden = areAllowed;
  byId("guest-buttons").hidden = !areAllowed;
  byId("nobody").toggleAttribute("disabled", !areAllowed);
}

/** The field by which a send names whoever is on the page. */
export function recipient() {
  if (isSignedIn()) return { user_id: user.value };
  if (pushkeep.guestId) return { guest_id: pushkeep.guestId };
  throw new Error("A visitor has no id to send to. Turn on notifications first.");
}

/**
 * For the panels that show records and the journal. The client keeps a guest's token to itself.
 * @returns {Promise<string | null>}
 */
export async function viewerToken() {
  if (isSignedIn()) return tokenFor(user.value);
  const worker = pushkeep.guestId ? await navigator.serviceWorker.getRegistration() : undefined;
  const subscription = await worker?.pushManager.getSubscription();
  if (!subscription) return null;
  try {
    return (await request("POST", "/guests/recognise", null, { subscription })).data.access_token;
  } catch (/** @type {any} */ error) {
    if (error.code === "not_found") return null;
    throw error;
  }
}
