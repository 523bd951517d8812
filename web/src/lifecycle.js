// Keeps the browser's subscription, the server's records and the stored consent in step.

import * as browser from "./browser.js";
import { request } from "./http.js";
import { accountHash } from "./login.js";
import { load, save } from "./store.js";

/** @import { Login } from "./login.js" */
/** @import { Marker, Stored } from "./store.js" */
/** @import { Outcome, PushRecord, Topic } from "./types.js" */
/** @typedef {Omit<Lifecycle, "remember">} Steps What the client asks of a lifecycle. */

const MARKER_LIFETIME_MS = 7 * 86_400_000;

/** The answers by which the API says that there is nothing left to end. */
const ALREADY_ENDED = [400, 409, 410];

/** @param {PushRecord} record */
export const isLive = (record) => ["active", "rotating"].includes(record.subscriptionState);

/**
 * Runs `step` while no other tab, and not the worker, can touch the subscription.
 * @template T
 * @param {string} apiUrl
 * @param {Login} login
 * @param {(lifecycle: Lifecycle, stored: Stored) => Promise<T>} step
 * @returns {Promise<T>}
 */
export async function exclusively(apiUrl, login, step) {
  return navigator.locks.request("pushkeep", async () => {
    const stored = { version: 1, pending: [], ...(await load()), apiUrl };
    return step(new Lifecycle(stored, login.token, await accountHash(login)), stored);
  });
}

/**
 * @param {ServiceWorkerRegistration} worker
 * @param {PushSubscription} subscription
 * @param {string | undefined} keyVersion
 * @param {Topic} topic
 */
export const subscribeBody = (worker, subscription, keyVersion, { purpose, communityId }) => ({
  subscription,
  purpose,
  community_id: communityId,
  origin: location.origin,
  scope: new URL(worker.scope).pathname,
  key_version: keyVersion,
  request_id: crypto.randomUUID(),
  hints: browser.hints(),
});

export class Lifecycle {
  #stored;
  #token;
  #account;

  /**
   * @param {Stored} stored
   * @param {string | null} token
   * @param {string} account
   */
  constructor(stored, token, account) {
    this.#stored = stored;
    this.#token = token;
    this.#account = account;
  }

  /** The signed-in person's live records for this browser. */
  get records() {
    const { consent } = this.#stored;
    return consent?.account === this.#account ? consent.records : [];
  }

  /** Ends what another account left on this browser, and finishes earlier endings. */
  async tidy() {
    const { consent } = this.#stored;
    if (consent && this.#token && consent.account !== this.#account) await this.logout();
    await this.#finishPending();
  }

  /**
   * Tells the server what the browser shows, and does what it answers.
   * @param {ServiceWorkerRegistration} pageWorker
   */
  async reconcile(pageWorker) {
    const { consent } = this.#stored;
    const worker = (await this.#worker()) ?? pageWorker;
    const subscription = await browser.currentSubscription(worker);
    /** @param {PushSubscription | null} subscription */
    const report = (subscription) =>
      this.#post("reconcile", {
        permission: Notification.permission,
        subscription,
        record_id: consent?.records[0]?.recordId,
        key_version: consent?.keyVersion,
        hints: browser.hints(),
      });
    const answer = await report(subscription).catch((error) => {
      // A subscription that the server cannot use, such as one on a retired key, is as good as none.
      if (error.status === 422) return report(null);
      throw error;
    });

    if (subscription && answer.records.some(isLive)) {
      await this.remember(worker, subscription, answer.records, answer.device_token);
      if (answer.next_action === "renew") await this.#renew(worker, answer.device_token);
    } else if (consent && !answer.records.length) {
      // The server knows no such browser for this person, so the consent is somebody else's.
      await this.logout();
    } else if (consent || answer.next_action === "unsubscribe-locally") {
      await this.#write({ consent: undefined });
      await browser.unsubscribe(worker);
    }
  }

  /**
   * @param {ServiceWorkerRegistration} pageWorker
   * @param {Topic} topic
   */
  async optIn(pageWorker, topic) {
    const worker = (await this.#worker()) ?? pageWorker;
    let keyVersion = this.#stored.consent?.keyVersion;
    let subscription = this.records.length ? await browser.currentSubscription(worker) : null;
    if (!subscription) [subscription, keyVersion] = await this.#subscribe(worker);

    const body = subscribeBody(worker, subscription, keyVersion, topic);
    const { record, device_token } = await this.#post("subscribe", body);
    const others = this.records.filter(({ recordId }) => recordId !== record.recordId);
    await this.remember(worker, subscription, [...others, record], device_token);
  }

  /**
   * @param {Topic} topic
   * @returns {Promise<Outcome>}
   */
  async optOut({ purpose, communityId }) {
    const { consent } = this.#stored;
    // A token may be impossible to refresh offline, and that should not cost the other topics.
    if (consent && !this.#token) this.#account = consent.account;
    const ending = this.records.filter(
      (record) =>
        (!purpose || record.purpose === purpose) &&
        (!communityId || record.communityId === communityId),
    );
    const recordIds = ending.map((record) => record.recordId);
    const records = this.records.filter((record) => !ending.includes(record));
    if (!consent || !records.length) return this.#end(recordIds.length ? recordIds : undefined);

    await this.#write({ consent: { ...consent, records }, pending: this.#marked({ recordIds }) });
    return { browser: "kept", server: this.#token ? await this.#tellServer() : "pending" };
  }

  async logout() {
    const worker = await this.#worker();
    const outcome = await this.#end();
    if (worker) await browser.closeNotifications(worker);
    return outcome;
  }

  /**
   * Ends everything on this browser. The marker is stored first, in case the tab closes halfway.
   * @param {string[]} [recordIds] Given when the person turns push off, rather than logs out.
   * @returns {Promise<Outcome>}
   */
  async #end(recordIds) {
    const { consent } = this.#stored;
    const worker = await this.#worker();
    /** @type {Outcome} */
    const outcome = { browser: "done", server: "done" };
    let unrecorded;
    if (consent) {
      const pending = this.#marked({ recordIds, deviceToken: consent.deviceToken });
      await this.#write({ consent: undefined, pending });
    }
    try {
      if (worker && !consent) unrecorded = await browser.currentSubscription(worker);
      if (worker) await browser.unsubscribe(worker);
    } catch {
      outcome.browser = "failed";
    }
    outcome.server = await this.#tellServer();
    // A subscription that never got reconciled, such as an imported one, has only its endpoint to
    // go by. That is never stored, so there is one try.
    if (unrecorded) {
      await this.#post("logout", { endpoint: unrecorded.endpoint }).catch(() => {
        outcome.server = "failed";
      });
    }
    return outcome;
  }

  /** @param {Pick<Marker, "recordIds" | "deviceToken">} ending */
  #marked(ending) {
    const until = Date.now() + MARKER_LIFETIME_MS;
    return [...this.#stored.pending, { account: this.#account, until, ...ending }];
  }

  /** @returns {Promise<Outcome["server"]>} */
  #tellServer() {
    return this.#finishPending().then(
      () => "done",
      () => "pending",
    );
  }

  async #finishPending() {
    /** @param {(marker: Marker) => boolean} keep */
    const keepOnly = (keep) => this.#write({ pending: this.#stored.pending.filter(keep) });
    await keepOnly((marker) => marker.until > Date.now());

    for (const marker of this.#stored.pending) {
      const { account, recordIds, deviceToken } = marker;
      try {
        if (recordIds && this.#token && account === this.#account) {
          for (const record_id of recordIds) await this.#post("unsubscribe", { record_id });
        } else if (deviceToken) {
          await this.#post("logout", { device_token: deviceToken }, null);
        } else continue;
      } catch (/** @type {any} */ error) {
        if (!ALREADY_ENDED.includes(error.status)) throw error;
      }
      await keepOnly((other) => other !== marker);
    }
  }

  /**
   * @param {ServiceWorkerRegistration} worker
   * @param {string} deviceToken
   */
  async #renew(worker, deviceToken) {
    const [subscription, keyVersion] = await this.#subscribe(worker);
    // Should the rotation be lost, the next reconcile must name the key now in use.
    await this.remember(worker, subscription, this.records, deviceToken, keyVersion);
    const body = { device_token: deviceToken, subscription, key_version: keyVersion };
    const answer = await this.#post("rotate", body, null);
    await this.remember(worker, subscription, answer.records, answer.device_token, keyVersion);
    // A browser may hand back the very endpoint that its push service has dropped.
    if (this.records.every((record) => record.deliveryState === "stale")) await this.#end();
  }

  /**
   * @param {ServiceWorkerRegistration} worker
   * @returns {Promise<[PushSubscription, string]>} The subscription and the version of its key.
   */
  async #subscribe(worker) {
    const url = `${this.#stored.apiUrl}/webpush/vapid-public-key`;
    const { data } = await request("GET", url, this.#token);
    return [await browser.subscribeAfresh(worker, data.public_key), data.key_version];
  }

  /**
   * @param {ServiceWorkerRegistration} worker
   * @param {PushSubscription} subscription
   * @param {PushRecord[]} answered
   * @param {string} deviceToken
   * @param {string} [keyVersion]
   */
  remember(worker, subscription, answered, deviceToken, keyVersion) {
    const records = answered.filter(isLive);
    return this.#write({
      consent: {
        account: this.#account,
        scope: worker.scope,
        deviceToken,
        records,
        key: subscription.options.applicationServerKey,
        keyVersion: keyVersion ?? records[0].keyVersion,
        renewedAt: Date.now(),
      },
    });
  }

  /** The registration that holds the consent, which may cover another part of the site. */
  #worker() {
    return navigator.serviceWorker.getRegistration(this.#stored.consent?.scope);
  }

  /** @param {Partial<Stored>} changes */
  #write(changes) {
    return save(Object.assign(this.#stored, changes));
  }

  /**
   * @param {string} action
   * @param {object} body
   */
  async #post(action, body, token = this.#token) {
    return (await request("POST", `${this.#stored.apiUrl}/webpush/${action}`, token, body)).data;
  }
}
