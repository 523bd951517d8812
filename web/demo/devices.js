// The two things that can receive the page's pushes.

import { request } from "../src/http.js";
import { dev } from "./stack.js";

/** @typedef {{title: string, body: string, click?: () => Promise<unknown>}} Shown */
/** @typedef {{shown(): Promise<Shown[]>, forget(): Promise<unknown>}} Receiver */

/**
 * Newest first and one to a tag, as a screen shows them.
 * @template {{tag: string}} Push
 * @param {Push[]} pushes Oldest first.
 */
const latestByTag = (pushes) =>
  pushes.filter((push) => push === pushes.findLast(({ tag }) => tag === push.tag)).reverse();

/** @returns {Receiver} */
export function thisBrowser() {
  const worker = async () => navigator.serviceWorker?.getRegistration();
  /** @type {(Shown & {tag: string})[]} */
  let pushes = [];
  new BroadcastChannel("pushkeep-demo").onmessage = ({ data: { title, body, tag } }) => {
    pushes.push({ title, body, tag });
  };
  // What the client closes on the real screen leaves this picture of it too.
  if ("Notification" in self) {
    const { close } = Notification.prototype;
    Notification.prototype.close = function () {
      pushes = pushes.filter(({ tag }) => tag !== this.tag);
      close.call(this);
    };
  }
  return {
    async shown() {
      if (!(await (await worker())?.pushManager.getSubscription())) pushes = [];
      return latestByTag(pushes);
    },
    // A real push service takes no orders, but it does forget a subscription that the browser
    // drops without a word to Pushkeep.
    forget: async () => (await (await worker())?.pushManager.getSubscription())?.unsubscribe(),
  };
}

/**
 * Stands in for the browser's permission, subscription and screen with a device at the local push
 * service, which checks and decrypts each push. The client and the API run unchanged.
 * @returns {Receiver}
 */
export function simulatedDevice() {
  const ID = "pushkeep-demo-device";
  const PERMISSION = "pushkeep-demo-permission";
  const tabs = new BroadcastChannel("pushkeep");
  const closed = new Set();
  let received = 0;

  async function describe() {
    const id = localStorage.getItem(ID);
    if (!id) return null;
    return dev("GET", `devices/${id}`).catch((error) => {
      if (error.status !== 404) throw error;
      localStorage.removeItem(ID);
      return null;
    });
  }

  async function forget() {
    const device = await describe();
    if (device) await dev("DELETE", `devices/${device.id}`);
  }

  async function getSubscription() {
    const device = await describe();
    return (
      device && {
        endpoint: device.subscription.endpoint,
        options: { applicationServerKey: null },
        toJSON: () => device.subscription,
        unsubscribe: () => forget().then(() => localStorage.removeItem(ID)),
      }
    );
  }

  /** @param {{applicationServerKey: string}} options */
  async function subscribe({ applicationServerKey: key }) {
    localStorage.setItem(ID, (await dev("POST", "devices", { key })).id);
    return getSubscription();
  }

  async function onScreen() {
    /** @type {(Shown & {tag: string, data: {click_tracking_token: string}})[]} */
    const pushes = (await describe())?.pushes ?? [];
    if (pushes.length !== received) tabs.postMessage("inboxchange");
    received = pushes.length;
    return latestByTag(pushes).filter(({ data }) => !closed.has(data.click_tracking_token));
  }

  async function getNotifications() {
    return (await onScreen()).map(({ data }) => ({
      data: { pushkeep: data },
      close: () => closed.add(data.click_tracking_token),
    }));
  }

  Object.assign(ServiceWorkerRegistration.prototype, { getNotifications });
  Object.assign(PushManager.prototype, { getSubscription, subscribe });
  Object.defineProperties(Notification, {
    permission: { get: () => localStorage.getItem(PERMISSION) ?? "default" },
    requestPermission: { value: async () => localStorage.setItem(PERMISSION, "granted") },
  });

  /** @param {{click_tracking_token: string}} data */
  async function click({ click_tracking_token: token }) {
    closed.add(token);
    await request("POST", "/notifications/track-click", null, { token });
  }

  return {
    forget,
    shown: async () =>
      (await onScreen()).map(({ title, body, data }) => ({
        title,
        body,
        click: () => click(data),
      })),
  };
}
