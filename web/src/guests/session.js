// The guest's id and access token, in this tab's memory only.

import { PushkeepError } from "../http.js";
import { findGuest } from "./lookup.js";

/** @import { Login } from "../login.js" */
/** @import { Stored } from "../store.js" */
/** @import { Access } from "./lookup.js" */

const EXPIRY_MARGIN_MS = 60_000;

/** @returns {Login} */
const visitor = () => ({ token: null, subject: "visitor", isAnonymous: true });

export class GuestSession {
  /**
   * Changed in place when a visitor becomes a guest, so the client sees no change of account and the
   * components keep the keyboard's focus. Replaced when the guest ends, which is such a change.
   */
  login = visitor();
  #expiresAt = 0;
  #ended;

  /** @param {() => void} ended Called when a guest is forgotten. */
  constructor(ended) {
    this.#ended = ended;
  }

  /** Null if there is none, or its hour is over. */
  get token() {
    return Date.now() < this.#expiresAt ? this.login.token : null;
  }

  /** @param {string} guestId */
  become(guestId) {
    if (this.login.guestId !== guestId) this.forget();
    Object.assign(this.login, { guestId, subject: guestId });
  }

  /** @param {Access} access */
  start({ guest_id, access_token, expires_in }) {
    this.become(guest_id);
    this.login.token = access_token;
    this.#expiresAt = Date.now() + expires_in * 1000 - EXPIRY_MARGIN_MS;
  }

  forget() {
    if (!this.login.guestId) return;
    // The client holds the old login until it next reads one.
    this.login.guestId = undefined;
    this.login = visitor();
    this.#ended();
  }

  /**
   * The token, or else a new one for the subscription. The caller holds the lock.
   * @param {Stored} stored
   */
  async validToken(stored) {
    if (this.token) return this.token;
    const found = await findGuest(stored);
    if (found) this.start(found.access);
    else this.forget();
    return this.login.token;
  }

  /**
   * Runs `work`, and after a 401 once more with a new token.
   * @template T
   * @param {() => Promise<string | null>} getToken
   * @param {(token: string) => Promise<T>} work
   * @returns {Promise<T | null>} Null if there is no guest.
   */
  async withToken(getToken, work) {
    for (let attempt = 0; attempt < 2; attempt++) {
      const token = await getToken();
      if (!token) return null;
      try {
        return await work(token);
      } catch (/** @type {any} */ error) {
        if (error.status !== 401) throw error;
        // Unless another call has replaced it already.
        if (token === this.login.token) this.#expiresAt = 0;
      }
    }
    // Not as a 401, which asks people to sign in again.
    throw new PushkeepError("api_error", "The API refused a guest token that it had just issued.");
  }
}
