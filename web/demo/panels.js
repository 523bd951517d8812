// Draws what the page watches. Nothing here calls the stack.

import { fill, h } from "../src/components/dom.js";

/** @import { Child } from "../src/components/dom.js" */

const TONES = {
  good: ["granted", "active", "accepted", "sent", "done", "clicked"],
  waiting: ["rotating", "pending", "scheduled", "running", "suppressed"],
  bad: ["denied", "stale", "rejected", "expired", "failed"],
};

/** @type {Map<string, string>} */
const drawn = new Map();

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string | Date} moment */
export const formatTime = (moment) =>
  new Date(moment).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });

/**
 * Leaves a panel alone while its data is the same, so that focus and open details survive.
 * @template T
 * @param {string} id
 * @param {T[]} items
 * @param {(item: T) => Child} draw
 */
function panel(id, items, draw) {
  const snapshot = JSON.stringify(items);
  if (drawn.get(id) !== snapshot) fill(byId(id), ...items.map(draw));
  drawn.set(id, snapshot);
}

/** @param {string} state */
function chip(state) {
  const tone = Object.entries(TONES).find(([, states]) => states.includes(state))?.[0];
  return h("span", { class: "chip", "data-tone": tone }, state);
}

/**
 * @param {string} title
 * @param {string} detail
 * @param {...Child} rest
 */
const row = (title, detail, ...rest) =>
  h("li", {}, h("div", {}, title, h("small", {}, detail)), ...rest);

/** @param {import("../src/types.js").PushRecord} [record] */
export function drawStates(record) {
  panel("permission", [self.Notification?.permission ?? "unsupported"], chip);
  panel("subscription", [record?.subscriptionState ?? "none"], chip);
  panel("delivery", [record?.deliveryState ?? "unknown"], chip);
}

/** @param {any[]} entries */
export function drawJournal(entries) {
  panel("journal", entries, ({ action, at, recordId, reason, subscriptionState }) => {
    const title = reason && reason !== action ? `${action}: ${reason}` : action;
    return row(title, `${formatTime(at)} · ${recordId.slice(0, 10)}…`, chip(subscriptionState));
  });
}

/**
 * @param {import("./devices.js").Shown[]} pushes
 * @param {(work: () => Promise<unknown>) => void} run
 */
export function drawPushes(pushes, run) {
  panel("pushes", pushes.slice(0, 3), ({ title, body, click }) => {
    const logo = h("img", { src: "/dev/web/demo/logo.svg", alt: "", width: 34, height: 34 });
    const words = h("span", {}, h("b", {}, title), body);
    const attributes = click ? { onclick: () => run(click) } : { disabled: true };
    return h("li", {}, h("button", attributes, logo, words));
  });
}

/**
 * @param {{title: string, path: string, answer: any}[]} sends
 * @param {(path: string) => void} cancel
 * @param {(path: string) => void} retract
 */
export function drawSends(sends, cancel, retract) {
  panel("sends", sends, ({ title, path, answer }) => {
    const { status, clicked_at, user_id } = answer;
    const cancellable = ["scheduled", "running"].includes(status);
    const retractable = !cancellable && !["cancelled", "retracted"].includes(status);
    return row(
      answer.title || title,
      user_id ? describeSend(answer) : describeBroadcast(answer),
      cancellable && h("button", { onclick: () => cancel(path) }, "Cancel"),
      retractable && h("button", { onclick: () => retract(path) }, "Retract"),
      chip(clicked_at && status !== "retracted" ? "clicked" : status),
    );
  });
}

/** @param {{user_id: string, status: string, deliveries?: Record<string, string>[]}} send */
function describeSend({ user_id, status, deliveries = [] }) {
  if (status === "pending" && !deliveries.length)
    return `To ${user_id} · queued, or in quiet hours`;
  const outcomes = deliveries.map(({ channel, outcome, reason, provider_status }) =>
    [channel, outcome, provider_status, reason && `(${reason})`].filter(Boolean).join(" "),
  );
  return [`To ${user_id}`, ...outcomes].join(" · ");
}

/** @param {{counts?: Record<string, number>}} broadcast */
function describeBroadcast({ counts = {} }) {
  const parts = Object.entries(counts).filter(([, count]) => count);
  return ["Broadcast", ...parts.map(([name, count]) => `${count} ${name}`)].join(" · ");
}

/** @param {string} href Shown without its query, which is a long token. */
const link = (href) => h("a", { href, target: "_blank" }, href.replace(/\?.*/, "?…"));

/** @typedef {{id: string, to: string, subject: string, text: string}} Mail */

/** @param {Mail} mail */
function mailRow({ id, to, subject, text }) {
  const page = `/dev/mail/${id}`;
  const frame = h("iframe", {
    src: page,
    title: `Mail: ${subject}`,
    loading: "lazy",
    sandbox: "allow-popups allow-popups-to-escape-sandbox",
  });
  // Splitting on a group puts the links at the odd positions.
  const plain = text
    .split(/(https?:\/\/\S+)/)
    .map((part, index) => (index % 2 ? link(part) : part));
  const details = h(
    "details",
    {},
    h("summary", {}, h("bdi", {}, subject), h("small", {}, `To ${to}`)),
    frame,
    h("a", { href: page, target: "_blank" }, "Open at full width"),
    h("details", {}, h("summary", {}, "Plain text"), h("p", {}, ...plain)),
  );
  return h("li", { "data-id": id }, h("div", {}, details));
}

/**
 * Adds and removes rows singly, so that a mail stays open when the next one comes.
 * @param {Mail[]} messages
 */
export function drawMail(messages) {
  const list = byId("mail");
  const latest = messages.slice(-4);
  const rows = new Map([...list.children].map((row) => [row.getAttribute("data-id"), row]));
  for (const mail of latest) {
    if (!rows.delete(mail.id)) list.prepend(mailRow(mail));
  }
  for (const row of rows.values()) row.remove();
}
