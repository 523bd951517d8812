import { Pushkeep } from "/pushkeep/client.js";
import { defineComponents } from "/pushkeep/components.js";

const { apiUrl, workerUrl, token, guests } = await (await fetch("/config")).json();
window.token = token;
const getToken = async () => {
  if (window.tokenDelay) await new Promise((done) => setTimeout(done, window.tokenDelay));
  return window.token;
};

window.prompts = 0;
if (window.Notification) {
  const ask = Notification.requestPermission.bind(Notification);
  Notification.requestPermission = () => {
    window.prompts++;
    return ask();
  };
}

window.subscription = async () =>
  (await navigator.serviceWorker.ready).pushManager.getSubscription();
window.shown = async () =>
  (await (await navigator.serviceWorker.ready).getNotifications()).map(({ title }) => title);
window.store = await import("/pushkeep/store.js");

window.pushkeep = new Pushkeep({ apiUrl, getToken, workerUrl, guests });
defineComponents(window.pushkeep, window.componentOptions);
