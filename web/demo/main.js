// Starts the demo page. session.js has the lines that a real site needs.

import { onPress, press } from "./controls.js";
import { offerKinds, setUpForm } from "./form.js";
import { setUpGuests } from "./guests.js";
import { byId } from "./page.js";
import { offerBatch, setUpScenarios } from "./scenarios.js";
import { canSimulate, isOffline, isSimulated, pushkeep, switchReceiver } from "./session.js";
import { watch } from "./watch.js";

function setUpReceiver() {
  const button = byId("switch-device");
  button.hidden = !canSimulate;
  button.onclick = onPress(() => switchReceiver(isSimulated ? "browser" : "simulated"));
  if (isSimulated) {
    button.textContent = "Use this browser";
    byId("device-name").textContent = "Simulated device";
    byId("device-note").textContent = isOffline
      ? "Your browser’s push service is out of reach, so a local one decrypts each push."
      : "A local push service checks and decrypts each push.";
  } else {
    pushkeep.addEventListener("statechange", () => {
      if (pushkeep.state === "push-service-error") press(button, () => switchReceiver("offline"));
    });
  }
}

/** The stack serves this page at any path that a notification may lead to. */
function showLinkFollowed() {
  byId("followed").hidden = location.pathname === "/";
  byId("followed-path").textContent = location.pathname;
}

showLinkFollowed();
setUpReceiver();
setUpForm();
setUpScenarios();
setUpGuests();
watch(() => Promise.all([offerKinds(), offerBatch()]));
