import { Component } from "./component.js";
import { fill, h, timeAgo } from "./dom.js";
import {
  choicesOf,
  deliveryFields,
  digestFields,
  emailFields,
  kindFields,
} from "./preference-fields.js";

/** @import { Device, Kind, PreferenceChanges, Preferences } from "../types.js" */
/** @import { Choices } from "./preference-fields.js" */
/** @import { Child } from "./dom.js" */

/** @type {Record<string, string>} */
const BROWSERS = { fcm: "Chrome", mozilla: "Firefox", apple: "Safari", wns: "Edge" };

/**
 * @param {string} title
 * @param {...Child} children
 */
const section = (title, ...children) => h("section", {}, h("h2", {}, title), ...children);

/** Everything that a person can choose or remove. */
export class Settings extends Component {
  #fields = h("div");
  #devices = h("div");
  #data = h("div");
  #status = h("p", { class: "toast", role: "status" });
  /** Changes are saved one after another, so that the last one made is the one that stays. */
  #saves = Promise.resolve();
  #unsaved = 0;
  /** @type {Preferences | undefined} What the server last answered. */
  #saved;
  /** @type {Choices | undefined} What the controls show, which may be ahead of that. */
  #shown;
  /** @type {Kind[]} */
  #kinds = [];

  start() {
    const { text } = this;
    this.#saved = this.#shown = undefined;
    this.#unsaved = 0;
    for (const part of [this.#fields, this.#devices, this.#status]) fill(part);
    this.#drawData();
    fill(
      this.root,
      h(
        "div",
        { class: "settings", ...this.langAndDir },
        section(text.push, this.nested("opt-in")),
        this.#fields,
        this.#devices,
        section(text.data, this.#data),
        this.#status,
      ),
    );
    const load = () => this.#load();
    this.on("preferenceschange", () => this.#unsaved || load());
    this.on("statechange", load);
    // The address is confirmed in another tab.
    this.on("visibilitychange", () => document.hidden || load(), document);
    this.#load();
  }

  #load() {
    const { client, text } = this;
    const { preferences, devices } = client;
    return this.latest(
      Promise.all([preferences.get(), preferences.kinds(this.pageLanguage), devices.list()]),
      ([current, kinds, list]) => {
        this.#drawDevices(list);
        if (this.#unsaved) return;
        this.#saved = current;
        this.#kinds = kinds;
        this.#showSaved();
      },
      (error) => {
        if (this.#shown || error.code === "signed_out") return;
        const message = this.explain(error) ?? text.failed;
        const retry = h("button", { class: "link", onclick: () => this.#load() }, text.retry);
        fill(this.#fields, h("p", { class: "notice", role: "alert" }, message, " ", retry));
      },
    );
  }

  /** Draws only on a real difference, since that interrupts whoever is using a control. */
  #showSaved() {
    const choices = this.#saved && choicesOf(this.#saved, this.#kinds);
    if (!choices || JSON.stringify(choices) === JSON.stringify(this.#shown)) return;
    this.#shown = choices;
    this.#drawFields(choices);
  }

  /** @param {Choices} choices The controls change it as they are used. */
  #drawFields({ preferences, kinds }) {
    const { text } = this;
    /** @type {import("./preference-fields.js").Form} */
    const form = {
      text,
      language: this.language,
      preferences,
      save: (changes) => {
        Object.assign(preferences, changes);
        this.#save(changes);
      },
      saveKinds: (kinds) => this.#save({ kinds }),
      redraw: () => this.#drawFields({ preferences, kinds }),
    };
    // An address waits for Save, and an invalid time was never sent: neither is in `choices`.
    const unsent = [...this.#fields.querySelectorAll("input")].filter((input) =>
      input.id === "email" ? input.value !== input.defaultValue : input.ariaInvalid === "true",
    );
    this.redraw(
      this.#fields,
      section(text.kinds, ...kinds.map((kind) => kindFields(form, kind))),
      section(text.delivery, ...deliveryFields(form)),
      section(text.email, ...emailFields(form), ...digestFields(form)),
    );
    for (const { id, value, ariaInvalid } of unsent) {
      Object.assign(this.root.getElementById(id) ?? {}, { value, ariaInvalid });
    }
  }

  /** @param {PreferenceChanges} changes */
  #save(changes) {
    const { text } = this;
    const panel = this.root.firstChild;
    this.#unsaved++;
    fill(this.#status);
    this.#saves = this.#saves.then(async () => {
      // A panel that has started over may be another account's.
      if (!panel?.isConnected) return;
      try {
        const saved = await this.client.preferences.update(changes);
        if (!panel.isConnected) return;
        this.#saved = saved;
        this.#say(text.saved);
      } catch (error) {
        if (!panel.isConnected) return;
        const refused = /** @type {{status?: number}} */ (error).status === 422;
        this.#say(this.explain(error) ?? (refused ? text.refused : text.failed));
      }
      if (--this.#unsaved) return;
      this.#showSaved();
      this.#load();
    });
  }

  /** @param {string} message */
  #say(message) {
    fill(this.#status, h("span", {}, message));
  }

  /**
   * @param {string} id
   * @param {string} label
   * @param {() => unknown} work
   * @param {Record<string, string>} [attributes]
   */
  #button(id, label, work, attributes) {
    const onclick = async () => {
      try {
        await work();
      } catch {
        this.#say(this.text.failed);
      }
    };
    return h("button", { id, onclick, ...attributes }, label);
  }

  /** @param {Device[]} devices */
  #drawDevices(devices) {
    const { text } = this;
    const rows = devices.map((device) => {
      const remove = () => this.client.devices.remove(device).then(() => this.#load());
      const name = device.current ? text.thisBrowser : BROWSERS[device.pushService];
      const seen = h("small", {}, `${text.lastSeen} `, timeAgo(device.lastSeenAt, this.language));
      const id = `device-${device.id}`;
      return h(
        "div",
        { class: "row" },
        h("span", { class: "grow", id }, name ?? text.browser, seen),
        this.#button(`remove-${id}`, text.remove, remove, { "aria-describedby": id }),
      );
    });
    this.update(this.#devices, rows.length > 0 && section(text.devices, ...rows));
  }

  #drawData(confirming = false) {
    const { text } = this;
    const danger = { class: "danger", "aria-describedby": "warning" };
    const erase = async () => {
      const { status } = await this.client.account.erase();
      this.#drawData();
      this.#say(status === "complete" ? text.erased : text.erasing);
    };
    const toggle = () => this.#drawData(!confirming);
    this.redraw(
      this.#data,
      h(
        "div",
        { class: "row actions" },
        h("small", { id: "warning", role: confirming && "alert" }, text.eraseHint),
        !confirming && this.#button("export", text.export, () => this.#export()),
        // Cancel takes the place of Erase, so that pressing twice erases nothing.
        confirming
          ? this.#button("erase", text.cancel, toggle)
          : this.#button("erase", text.erase, toggle, danger),
        confirming && this.#button("confirm", text.confirmErase, erase, danger),
      ),
    );
  }

  async #export() {
    const json = JSON.stringify(await this.client.account.export(), null, 2);
    const href = URL.createObjectURL(new Blob([json], { type: "application/json" }));
    h("a", { href, download: "notifications.json" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}
