// The lifecycle's steps for a visitor or a guest: a person's, run with the guest's token.

import * as browser from "../browser.js";
import { request } from "../http.js";
import { Lifecycle, subscribeBody } from "../lifecycle.js";
import { findGuest, guestIdOf } from "./lookup.js";
import { PersonLifecycle } from "./person-lifecycle.js";

/** @import { Stored } from "../store.js" */
/** @import { Topic } from "../types.js" */
/** @import { GuestSession } from "./session.js" */

export class GuestLifecycle {
  #session;
  #stored;

  /**
   * @param {GuestSession} session
   * @param {Stored} stored
   */
  constructor(session, stored) {
    this.#session = session;
    this.#stored = stored;
  }

  get records() {
    const { consent } = this.#stored;
    return consent && guestIdOf(consent) ? consent.records : [];
  }

  /** Finishes the endings that need no token. */
  tidy() {
    return this.#lifecycle(null).tidy();
  }

  /** @param {ServiceWorkerRegistration} worker */
  async reconcile(worker) {
    await this.#asGuest(async (guest) => {
      await guest.tidy();
      await guest.reconcile(worker);
    });
  }

  /**
   * @param {ServiceWorkerRegistration} worker
   * @param {Topic} topic
   */
  async optIn(worker, topic) {
    const wasGuest = await this.#asGuest((guest) => guest.optIn(worker, topic));
    // What is stored now is a person's, who signed in on another tab.
    if (!wasGuest && !this.#stored.consent) await this.#createGuest(worker, topic);
  }

  /** @param {Topic} topic */
  async optOut(topic) {
    // The last chance for a token, which leaves them an hour to export or erase.
    if (this.#stored.consent || !this.#session.token) {
      const found = await findGuest(this.#stored).catch(() => null);
      // Without one they keep the token that they have: removing the device ends the records first.
      if (found) this.#session.start(found.access);
    }
    return this.#lifecycle(this.#session.token).optOut(topic);
  }

  /** A site drops its token before it calls this, so it is a person who leaves, never the guest. */
  logout() {
    return new PersonLifecycle(this.#lifecycle(null), this.#stored, null).logout();
  }

  /**
   * @param {ServiceWorkerRegistration} worker
   * @param {Topic} topic
   */
  async #createGuest(worker, topic) {
    const url = `${this.#stored.apiUrl}/guests`;
    const key = (await request("GET", `${url}/vapid-public-key`, null)).data;
    const subscription = await browser.subscribeAfresh(worker, key.public_key);
    const body = subscribeBody(worker, subscription, key.key_version, topic);
    const { data } = await request("POST", url, null, body).catch(async (error) => {
      // After any other failure the guest may exist, and the subscription will find them.
      if (error.status >= 400 && error.status < 500) await browser.unsubscribe(worker);
      throw error;
    });
    this.#session.start(data);
    await this.#lifecycle(null).remember(worker, subscription, [data.record], data.device_token);
  }

  /**
   * @param {(guest: Lifecycle) => Promise<void>} step
   * @returns {Promise<boolean | null>} True if there was a guest to run it for.
   */
  async #asGuest(step) {
    const { consent } = this.#stored;
    if (consent && !guestIdOf(consent)) return null;
    return this.#session.withToken(
      () => this.#session.validToken(this.#stored),
      (token) => step(this.#lifecycle(token)).then(() => true),
    );
  }

  /** @param {string | null} token */
  #lifecycle(token) {
    return new Lifecycle(this.#stored, token, this.#session.login.guestId ?? "");
  }
}
