// Calls to the local stack that a real page would never make: it mints tokens and plays the sender.

import { request } from "../src/http.js";

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 */
export const dev = async (method, path, body) =>
  (await request(method, `/dev/${path}`, null, body)).data;

/**
 * Always a new one, since opting in after an erasure takes a token that was issued later.
 * @param {string} user
 * @returns {Promise<string>}
 */
export const tokenFor = async (user) => (await dev("POST", "token", { sub: user })).access_token;

/**
 * @param {string} user
 * @param {string} path
 */
export const asUser = async (user, path) => (await request("GET", path, await tokenFor(user))).data;

/** @returns {Promise<string>} */
async function operatorToken() {
  const scope = (await dev("GET", "info")).environment.ADMIN_SCOPE;
  return (await dev("POST", "token", { sub: "demo-backend", scope })).access_token;
}

/** @type {string | undefined} */
let senderToken;

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 */
export async function asSender(method, path, body) {
  senderToken ??= await operatorToken();
  return (await request(method, `/admin/${path}`, senderToken, body)).data;
}
