// The parts of the API that need a login and nothing from the browser.

import { isGone, query } from "./http.js";
import { isLive } from "./lifecycle.js";

/** @import { Answer } from "./http.js" */
/** @import { Device, InboxItem, Kind, PushRecord, Receipt } from "./types.js" */
/** @import { PreferenceChanges, Preferences } from "./types.js" */
/** @typedef {(method: string, path: string, body?: object) => Promise<Answer>} Call */

/** To `update`, null in these means "leave it", where PATCH would restore the default. */
const KEPT_IF_NULL = ["lang", "max_per_day", "channel_email", "enabled_notification_kinds"];

/**
 * @param {Call} call
 * @param {() => void} changed
 * @param {() => void} listed
 */
export function inbox(call, changed, listed) {
  /** @type {(...request: Parameters<Call>) => Promise<void>} */
  const change = (...request) =>
    call(...request).then(changed, (error) => {
      // Whatever still shows or counts that notification is out of date.
      if (isGone(error)) changed();
      throw error;
    });
  /** @param {string} id */
  const path = (id) => `/notifications/${encodeURIComponent(id)}`;
  return {
    /**
     * One page, newest first. `cursor` is null on the last.
     * @param {{cursor?: string | null, limit?: number, unreadOnly?: boolean}} [page]
     * @returns {Promise<{items: InboxItem[], cursor: string | null}>}
     */
    async list({ cursor, limit, unreadOnly } = {}) {
      const parameters = query({ cursor, limit, unread_only: unreadOnly });
      const answer = await call("GET", `/notifications${parameters}`);
      listed();
      return { items: answer.data, cursor: answer.cursor };
    },
    /** @type {(id: string) => Promise<InboxItem>} */
    get: async (id) => (await call("GET", path(id))).data,
    /** @type {() => Promise<{count: number, capped: boolean}>} */
    unreadCount: async () => (await call("GET", "/notifications/unread-count")).data,
    /** @param {string} id */
    markRead: (id) => change("PUT", path(id)),
    /**
     * Records a click, unless one is recorded already, and marks the notification read.
     * @param {string} id
     * @param {string} [action] The id of one of its actions.
     */
    click: (id, action) => change("POST", `${path(id)}/click`, { action }),
    /** @param {string} [before] The `created_at` of the newest to mark; by default, now. */
    markAllRead: (before) => change("POST", "/notifications/read-all", { before }),
    /** @param {string} id */
    delete: (id) => change("DELETE", path(id)),
  };
}

/**
 * @param {Call} call
 * @param {() => void} changed
 */
export function preferences(call, changed) {
  return {
    /** @type {() => Promise<Preferences>} */
    get: async () => (await call("GET", "/preferences/me")).data,
    /**
     * Changes the given fields and leaves the rest, down to one switch of one kind.
     * @param {PreferenceChanges} changes
     * @returns {Promise<Preferences>}
     */
    async update(changes) {
      const given = Object.entries(changes).filter(
        ([name, value]) => value !== null || !KEPT_IF_NULL.includes(name),
      );
      const { data } = await call("PATCH", "/preferences/me", Object.fromEntries(given));
      changed();
      return data;
    },
    /** @type {(lang?: string) => Promise<Kind[]>} */
    kinds: async (lang) => (await call("GET", `/preferences/catalog${query({ lang })}`)).data,
  };
}

/**
 * @param {Call} call
 * @param {{records: readonly PushRecord[], disable(): Promise<unknown>}} client
 */
export function devices(call, client) {
  return {
    /** @returns {Promise<Device[]>} */
    async list() {
      /** @type {PushRecord[]} */
      const live = (await call("GET", "/webpush/subscriptions")).data.filter(isLive);
      return [...new Set(live.map((record) => record.browserId))].map((id) => {
        const records = live.filter((record) => record.browserId === id);
        const [{ pushService, lastReconciledAt }] = records;
        const current = client.records.some((record) => record.browserId === id);
        return { id, current, pushService, lastSeenAt: lastReconciledAt, records };
      });
    },
    /** @param {Device} device */
    async remove({ current, records }) {
      for (const { recordId } of records) {
        await call("POST", "/webpush/unsubscribe", { record_id: recordId });
      }
      if (current) await client.disable();
    },
  };
}

/**
 * @param {Call} call
 * @param {() => Promise<unknown>} erased
 */
export function account(call, erased) {
  return {
    /**
     * Everything held on the person.
     * @returns {Promise<{type: string, data: object}[]>}
     */
    async export() {
      const items = [];
      let cursor = null;
      do {
        const { data } = await call("GET", `/account/export${query({ cursor })}`);
        items.push(...data.items);
        cursor = /** @type {string | null} */ (data.next_cursor);
      } while (cursor);
      return items;
    },
    /**
     * Closes the account, and drops this browser's subscription.
     * @returns {Promise<Receipt>}
     */
    async erase() {
      const { data } = await call("DELETE", "/account");
      await erased();
      return data;
    },
  };
}
