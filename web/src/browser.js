// The browser's own push machinery, with a time limit on the calls that can hang for ever.

import { PushkeepError } from "./http.js";

const WORKER_TIMEOUT_MS = 10_000;
const PUSH_SERVICE_TIMEOUT_MS = 20_000;

/** Why this page cannot use push at all, if it cannot. */
export function obstacle() {
  if (!isSecureContext) return "insecure-context";
  if ("serviceWorker" in navigator && "PushManager" in self && "Notification" in self) {
    return navigator.locks ? undefined : "unsupported";
  }
  // Only Apple's browsers have `standalone`, and only its touch devices need the Home Screen.
  const inAppleTab = "standalone" in navigator && !navigator.standalone;
  return inAppleTab && navigator.maxTouchPoints ? "needs-install" : "unsupported";
}

/** The language and zone to use for someone who has chosen none. */
export const hints = () => ({
  lang: navigator.language,
  timezone: new Intl.DateTimeFormat().resolvedOptions().timeZone,
});

/**
 * The browser's exception is replaced, since its text may quote the endpoint.
 * @template T
 * @param {Promise<T>} work
 * @param {number} milliseconds
 * @param {string} code
 * @param {string} message
 * @returns {Promise<T>}
 */
function within(work, milliseconds, code, message) {
  return new Promise((resolve, reject) => {
    /** @param {{name: string}} cause */
    const fail = (cause) => reject(new PushkeepError(code, `${message} (${cause.name}).`));
    const timer = setTimeout(fail, milliseconds, { name: "TimeoutError" });
    work.then(resolve, fail).finally(() => clearTimeout(timer));
  });
}

/**
 * @template T
 * @param {Promise<T>} work
 */
const fromPushService = (work) =>
  within(work, PUSH_SERVICE_TIMEOUT_MS, "push_service_error", "The browser's push service failed");

/** @param {string} [workerUrl] Registered first, when the site does not do that itself. */
export function readyWorker(workerUrl) {
  const { serviceWorker } = navigator;
  const registered = Promise.resolve(workerUrl && serviceWorker.register(workerUrl));
  return within(
    // Registering waits behind any update of the worker, so an active one is enough.
    Promise.race([serviceWorker.ready, registered.then(() => serviceWorker.ready)]),
    WORKER_TIMEOUT_MS,
    "worker_not_ready",
    "No active service worker covers this page",
  );
}

/** @param {ServiceWorkerRegistration} worker */
export const currentSubscription = (worker) =>
  fromPushService(worker.pushManager.getSubscription());

/** @param {ServiceWorkerRegistration} worker */
export async function unsubscribe(worker) {
  const subscription = await currentSubscription(worker);
  if (subscription) await fromPushService(subscription.unsubscribe());
  if (await currentSubscription(worker)) {
    throw new PushkeepError("push_service_error", "The browser kept its subscription.");
  }
}

/**
 * Always a new endpoint: one that is already there may be on another key, or another person's.
 * @param {ServiceWorkerRegistration} worker
 * @param {string} applicationServerKey
 */
export async function subscribeAfresh(worker, applicationServerKey) {
  await unsubscribe(worker);
  return fromPushService(
    worker.pushManager.subscribe({ userVisibleOnly: true, applicationServerKey }),
  );
}

/**
 * Takes Pushkeep's notifications off the screen, and leaves the site's own.
 * @param {ServiceWorkerRegistration} worker
 */
export async function closeNotifications(worker) {
  for (const shown of await worker.getNotifications()) if (shown.data?.pushkeep) shown.close();
}
