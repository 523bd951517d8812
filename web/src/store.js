// What the page and the worker remember, in IndexedDB: many sites' workers delete every cache they
// do not know. worker.js reads the same value, and may be an older or newer release than the page,
// so fields are only ever added. There is no access token and no endpoint in it.

/**
 * @typedef {object} Consent
 * @property {string} account A hash of the person whose consent this is, or a guest's id.
 * @property {string} scope The service worker registration that holds the subscription.
 * @property {string} deviceToken
 * @property {import("./types.js").PushRecord[]} records The live ones.
 * @property {ArrayBuffer | null} key The VAPID public key that the subscription was made with.
 * @property {string} keyVersion
 * @property {number} renewedAt
 * @property {string} [claimedBy] On a guest's: the hash of a person whose claim had no good answer.
 */

/**
 * An ending that the server has yet to hear of.
 * @typedef {object} Marker
 * @property {string} account
 * @property {string[]} [recordIds] Ended with that account's login.
 * @property {string} [deviceToken] Ends the whole browser, with no login.
 * @property {number} until
 */

/** @typedef {{version: number, apiUrl: string, consent?: Consent, pending: Marker[]}} Stored */

/**
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => IDBRequest} operation
 * @returns {Promise<any>}
 */
function transact(mode, operation) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("pushkeep");
    opening.onupgradeneeded = () => opening.result.createObjectStore("state");
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("state", mode);
      const pending = operation(transaction.objectStore("state"));
      transaction.oncomplete = () => resolve(pending.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}

/** @returns {Promise<Stored | undefined>} */
export const load = () => transact("readonly", (store) => store.get("state"));

/** @param {Stored} stored */
export const save = (stored) => transact("readwrite", (store) => store.put(stored, "state"));

/**
 * The worker has no login to count with, so it goes on from here, adding each push's id.
 * @param {number | null} count The unread notifications. Null stops the worker's counting.
 */
export const saveBadge = (count) =>
  transact("readwrite", (store) => store.put(count !== null && { count, pushed: [] }, "badge"));
