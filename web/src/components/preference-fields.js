// The controls of the settings panel that edit preferences. Each saves as soon as it changes.

import { h } from "./dom.js";

/** @import { Kind, PreferenceChanges, Preferences } from "../types.js" */
/** @import { Child } from "./dom.js" */

/**
 * @typedef {object} Form
 * @property {typeof import("./texts/en.js").default} text
 * @property {string} language That of `text`.
 * @property {Choices["preferences"]} preferences
 * @property {(changes: Partial<Choices["preferences"]>) => void} save
 * @property {(kinds: PreferenceChanges["kinds"]) => void} saveKinds
 * @property {() => void} redraw For a change that alters other controls.
 */

/**
 * What the controls show. Each kind's switches are in its own entry.
 * @typedef {object} Choices
 * @property {Omit<Preferences, "kinds" | "enabled_notification_kinds">} preferences
 * @property {Kind[]} kinds
 */

const NIGHT = { start: "22:00", end: "07:00" };
const LOCAL_ZONE = new Intl.DateTimeFormat().resolvedOptions().timeZone;

/**
 * @param {Preferences} answer
 * @param {Kind[]} catalogue May be older than the answer, whose switches therefore win.
 * @returns {Choices}
 */
export function choicesOf({ kinds, enabled_notification_kinds, ...preferences }, catalogue) {
  /** @param {Kind} entry */
  const switched = (entry) => ({
    ...entry,
    enabled: enabled_notification_kinds.includes(entry.kind),
    channels: { ...entry.channels, ...kinds[entry.kind] },
  });
  return { preferences, kinds: catalogue.map(switched) };
}

/**
 * The zone to save with someone's first time of day, if neither a choice nor a hint gave them one.
 * @param {Form} form
 */
function firstZone({ preferences: { timezone, timezone_chosen, quiet_hours, email_digest } }) {
  const hasNone = timezone === "UTC" && !timezone_chosen;
  return hasNone && !quiet_hours && email_digest === "off" && { timezone: LOCAL_ZONE };
}

/**
 * Why no mail goes out, if none does.
 * @param {Form} form
 */
function mailObstacle({ text, preferences }) {
  if (!preferences.channel_email) return text.emailOff;
  return !preferences.email_confirmed && text.emailUnconfirmed;
}

/**
 * @param {string} label
 * @param {Child} hint
 * @param {HTMLElement} control
 */
function field(label, hint, control) {
  // A catalogue that lacks the page's language answers in one that may run the other way.
  const small = hint && h("small", {}, h("bdi", {}, hint));
  const words = h("span", { class: "grow" }, h("bdi", {}, label), small);
  return h("label", { class: "row" }, words, control);
}

/**
 * @param {string} id
 * @param {boolean} checked
 * @param {(checked: boolean) => void} changed
 */
function toggle(id, checked, changed, disabled = false) {
  const onchange = () => changed(input.checked);
  const input = h("input", { id, type: "checkbox", role: "switch", checked, disabled, onchange });
  return input;
}

/**
 * @param {string} id
 * @param {string[]} values
 * @param {string} current
 * @param {(value: string) => void} changed
 * @param {(value: string) => string | undefined} [name]
 */
function select(id, values, current, changed, name = (value) => value) {
  const options = [...new Set([...values, current])].map((value) =>
    h("option", { value, selected: value === current }, name(value)),
  );
  const control = h("select", { id, onchange: () => changed(control.value) }, ...options);
  return control;
}

/**
 * A switch with no effect says so and still works, so that it can be set ahead.
 * @param {Form} form
 * @param {Kind} entry
 * @param {"push" | "email"} channel
 */
function channelField(form, { kind, label, enabled, channels }, channel) {
  const { text, saveKinds } = form;
  const id = `${channel}-of-${kind}`;
  const name = text.channels[channel];
  const obstacle = enabled ? channel === "email" && mailObstacle(form) : text.noEffect;
  const control = toggle(id, channels[channel], (on) => {
    channels[channel] = on;
    saveKinds({ [kind]: { [channel]: on } });
  });
  control.setAttribute("aria-label", `${label}: ${name}`);
  control.setAttribute("aria-describedby", `why-${id}`);
  const words = h("span", { class: "grow" }, name, h("small", { id: `why-${id}` }, obstacle));
  return h("label", { class: obstacle && "idle" }, control, words);
}

/**
 * Each switch sends only itself, so a panel that is out of date undoes no other device's choice.
 * @param {Form} form
 * @param {Kind} entry
 */
export function kindFields(form, entry) {
  const { text, saveKinds, redraw } = form;
  const { kind, label, description, cadence, enabled, editable } = entry;
  /** @param {boolean} on */
  const setEnabled = (on) => {
    entry.enabled = on;
    saveKinds({ [kind]: { enabled: on } });
    redraw();
  };
  const hint = [description, cadence, !editable && text.alwaysOn].filter(Boolean).join(" · ");
  const channels = [channelField(form, entry, "push"), channelField(form, entry, "email")];
  return h(
    "div",
    { class: "kind" },
    field(label, hint, toggle(`kind-${kind}`, enabled, setEnabled, !editable)),
    editable && h("div", { class: "channels" }, ...channels),
  );
}

/**
 * @param {Form} form
 * @param {{start: string, end: string}} hours
 */
function hoursFields({ text, save }, hours) {
  const start = h("input", { id: "start", type: "time", value: hours.start });
  const end = h("input", { id: "end", type: "time", value: hours.end });
  // The API refuses equal times, and its refusal would undo the typing of someone passing through.
  const onchange = () => {
    const valid = start.value && end.value && start.value !== end.value;
    for (const input of [start, end]) input.ariaInvalid = `${!valid}`;
    if (valid) save({ quiet_hours: { start: start.value, end: end.value } });
  };
  const labels = [h("label", {}, text.start, start), h("label", {}, text.end, end)];
  return h("div", { class: "row hours", onchange }, ...labels);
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
  const { text, preferences, save, redraw } = form;
  const { lang, languages, max_per_day, max_per_day_limit, timezone, quiet_hours } = preferences;
  const limits = Array.from({ length: max_per_day_limit }, (_, index) => `${index + 1}`);
  const zones = [LOCAL_ZONE, "UTC", ...Intl.supportedValuesOf("timeZone")];
  /** @param {string} limit */
  const limitName = (limit) => Number(limit).toLocaleString(form.language);
  /** @param {boolean} on */
  const setQuiet = (on) => {
    save({ quiet_hours: on ? NIGHT : null, ...firstZone(form) });
    redraw();
  };
  return [
    field(
      text.language,
      null,
      select("lang", languages, lang, (lang) => save({ lang }), languageName),
    ),
    field(
      text.limit,
      text.limitHint,
      select(
        "limit",
        limits,
        `${max_per_day}`,
        (limit) => save({ max_per_day: Number(limit) }),
        limitName,
      ),
    ),
    field(
      text.timezone,
      null,
      select("zone", zones, timezone, (timezone) => save({ timezone })),
    ),
    field(text.quiet, text.quietHint, toggle("quiet", Boolean(quiet_hours), setQuiet)),
    quiet_hours && hoursFields(form, quiet_hours),
  ];
}

/** @param {Form} form */
export function emailFields(form) {
  const { text, preferences, save, redraw } = form;
  const { email, channel_email, email_confirmed, confirmation_sent_at } = preferences;
  const address = h("input", {
    id: "email",
    class: "grow",
    type: "email",
    dir: "ltr",
    autocomplete: "email",
    value: email,
    placeholder: text.address,
    "aria-label": text.address,
  });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    save({ email: address.value || null, channel_email: Boolean(address.value) });
    // The rest of the section still shows the old state, until the answer redraws it.
    Object.assign(preferences, { email, channel_email });
  };
  /** @param {boolean} channel_email */
  const setChannel = (channel_email) => {
    save({ channel_email });
    redraw();
  };
  const waiting = confirmation_sent_at ? text.unconfirmed : text.unsent;
  const confirmation = email_confirmed ? text.confirmed : waiting;
  return [
    h("form", { class: "row", onsubmit }, address, h("button", { id: "save-email" }, text.save)),
    email && field(text.byEmail, confirmation, toggle("by-email", channel_email, setChannel)),
  ];
}

/** @param {Form} form */
export function digestFields(form) {
  const { text, preferences, save, redraw } = form;
  const { email_digest, digest_at } = preferences;
  /** @typedef {typeof email_digest} Period */
  /** @param {string} period */
  const setPeriod = (period) => {
    save({ email_digest: /** @type {Period} */ (period), ...firstZone(form) });
    redraw();
  };
  /** @param {string} period */
  const periodName = (period) => text.digests[/** @type {Period} */ (period)];
  const periods = select("digest", Object.keys(text.digests), email_digest, setPeriod, periodName);
  const onchange = () => {
    time.ariaInvalid = `${!time.value}`;
    if (time.value) save({ digest_at: time.value });
  };
  const time = h("input", { id: "digest-at", type: "time", value: digest_at, onchange });
  const hint = [text.digestHint, mailObstacle(form)].filter(Boolean).join(" · ");
  return [
    field(text.digest, hint, periods),
    email_digest !== "off" && field(text.digestAt, text.digestAtHint, time),
  ];
}
