// The controls for kinds, delivery and the digest. Each saves as soon as it changes.

import { field, liveText, select, timesRow, toggle } from "./controls.js";
import { h } from "./dom.js";
import { mailObstacle } from "./email-fields.js";

/** @import { Kind, Preferences } from "../types.js" */
/** @import { Form } from "./preference-form.js" */

const NIGHT = { start: "22:00", end: "07:00" };
const LOCAL_ZONE = new Intl.DateTimeFormat().resolvedOptions().timeZone;

const timeInput = () => h("input", { type: "time" });

/**
 * The zone to save with someone's first time of day, if neither a choice nor a hint gave them one.
 * @param {Form} form
 */
function firstZone({ shown: { timezone, timezone_chosen, quiet_hours, email_digest } }) {
  const hasNone = timezone === "UTC" && !timezone_chosen;
  return hasNone && !quiet_hours && email_digest === "off" && { timezone: LOCAL_ZONE };
}

/**
 * Each switch sends only itself, so a panel that is out of date undoes no other device's choice.
 * @param {Form} form
 * @param {string} kind
 * @param {"enabled" | "push" | "email"} name
 * @param {Record<string, unknown>} attributes
 */
function kindSwitch(form, kind, name, attributes) {
  return toggle(
    form,
    () => form.switches(kind)[name],
    (on) => ({ kinds: { [kind]: { [name]: on } } }),
    { id: `${name}-of-${kind}`, ...attributes },
  );
}

/**
 * A switch with no effect says so and still works, so that it can be set ahead.
 * @param {Form} form
 * @param {Kind} entry
 * @param {"push" | "email"} channel
 */
function channelField(form, { kind, label }, channel) {
  const { text } = form;
  const id = `why-${channel}-of-${kind}`;
  const name = text.channels[channel];
  const obstacle = () => {
    if (!form.switches(kind).enabled) return text.noEffect;
    return channel === "email" ? mailObstacle(form) : "";
  };
  const control = kindSwitch(form, kind, channel, {
    "aria-label": `${label}: ${name}`,
    "aria-describedby": id,
  });
  const words = h("span", { class: "grow" }, name, h("small", { id }, liveText(form, obstacle)));
  return h("label", {}, control, words);
}

/**
 * @param {Form} form
 * @param {Kind} entry
 */
function kindRow(form, entry) {
  const { kind, label, description, cadence, editable } = entry;
  const hint = [description, cadence, !editable && form.text.alwaysOn].filter(Boolean).join(" · ");
  const channels = [
    channelField(form, entry, "push"),
    form.hasEmail && channelField(form, entry, "email"),
  ];
  return h(
    "div",
    { class: "kind" },
    field(label, hint, kindSwitch(form, kind, "enabled", { disabled: !editable })),
    editable && h("div", { class: "channels" }, ...channels),
  );
}

/**
 * The rows are built again only if the catalogue changes its kinds or their words.
 * @param {Form} form
 */
export function kindFields(form) {
  const list = h("div");
  let drawn = "";
  form.watch(() => {
    const kinds = JSON.stringify(form.catalogue.map(({ enabled, channels, ...rest }) => rest));
    if (kinds === drawn) return;
    drawn = kinds;
    form.panel.redraw(list, ...form.catalogue.map((entry) => kindRow(form, entry)));
  });
  return list;
}

/** @param {Form} form */
function quietFields(form) {
  const { text } = form;
  // The server forgets the hours when they are turned off.
  let hours = NIGHT;
  form.watch(() => {
    hours = form.shown.quiet_hours ?? hours;
  });
  const quiet = toggle(
    form,
    () => form.shown.quiet_hours,
    (on) => ({ quiet_hours: on ? hours : null, ...firstZone(form) }),
  );
  const labels = [text.start, text.end].map((label) => h("label", {}, label, timeInput()));
  return [
    field(text.quiet, text.quietHint, quiet),
    timesRow(
      form,
      "hours-error",
      () => form.shown.quiet_hours && [hours.start, hours.end],
      ([start, end]) => ({ quiet_hours: { start, end } }),
      h("div", { class: "row hours" }, ...labels),
    ),
  ];
}

/**
 * A language's name in that language, such as "Português (Brasil)".
 * @param {string} tag
 */
function languageName(tag) {
  try {
    const names = new Intl.DisplayNames(tag, { type: "language", languageDisplay: "standard" });
    return names.of(tag)?.replace(/^./, (first) => first.toLocaleUpperCase(tag));
  } catch {
    // A catalogue may have a tag that the browser refuses.
    return tag;
  }
}

/** @param {Form} form */
export function deliveryFields(form) {
  const { text } = form;
  const language = select(
    form,
    form.shown.languages,
    () => form.shown.lang,
    (lang) => ({ lang }),
    languageName,
  );
  const limit = select(
    form,
    Array.from({ length: form.shown.max_per_day_limit }, (_, index) => `${index + 1}`),
    () => `${form.shown.max_per_day}`,
    (limit) => ({ max_per_day: Number(limit) }),
    (limit) => Number(limit).toLocaleString(form.panel.language),
  );
  const zone = select(
    form,
    [LOCAL_ZONE, "UTC", ...Intl.supportedValuesOf("timeZone")],
    () => form.shown.timezone,
    (timezone) => ({ timezone }),
  );
  return [
    field(text.language, form.hasEmail ? text.languageHint : text.guest.languageHint, language),
    field(text.limit, text.limitHint, limit),
    field(text.timezone, null, zone),
    ...quietFields(form),
  ];
}

/** @param {Form} form */
export function digestFields(form) {
  const { text } = form;
  /** @typedef {Preferences["email_digest"]} Period */
  const periods = select(
    form,
    Object.keys(text.digests),
    () => form.shown.email_digest,
    (period) => ({ email_digest: /** @type {Period} */ (period), ...firstZone(form) }),
    (period) => text.digests[/** @type {Period} */ (period)],
  );
  const hint = () => [text.digestHint, mailObstacle(form)].filter(Boolean).join(" · ");
  return [
    field(text.digest, liveText(form, hint), periods),
    timesRow(
      form,
      "digest-error",
      () => form.shown.email_digest !== "off" && [form.shown.digest_at],
      ([digest_at]) => ({ digest_at }),
      field(text.digestAt, text.digestAtHint, timeInput()),
    ),
  ];
}
