import { PushkeepError } from "./http.js";

/** @typedef {() => string | null | undefined | Promise<string | null | undefined>} GetToken */

/**
 * A token and whose it is, read together so that one step never mixes two accounts.
 * @typedef {object} Login
 * @property {string | null} token
 * @property {string} subject Empty when signed out.
 * @property {boolean} [isAnonymous] A guest, or a visitor who may become one.
 * @property {string} [guestId]
 * @property {boolean} [isBesideGuest] A person on a browser whose subscription is a guest's.
 */

/** @type {Login} */
export const SIGNED_OUT = { token: null, subject: "" };

/**
 * @param {GetToken} getToken
 * @returns {Promise<Login>}
 */
export async function readLogin(getToken) {
  try {
    const token = await getToken();
    if (!token) return SIGNED_OUT;
    // Only to tell one account from the next: the API does the verifying.
    const payload = token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/");
    const { iss, sub } = JSON.parse(atob(payload));
    return { token, subject: `${iss} ${sub}` };
  } catch {
    throw new PushkeepError("token_unavailable", "getToken() failed, or did not return a JWT.");
  }
}

/**
 * What is stored in place of the subject.
 * @param {Login} login
 */
export async function accountHash({ subject }) {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(subject));
  return btoa(String.fromCharCode(...new Uint8Array(digest)));
}
