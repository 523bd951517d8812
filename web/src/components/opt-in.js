import { Component } from "./component.js";
import { fill, h } from "./dom.js";
import { SETTLE_MS } from "./repeats.js";

/** @import { Kind } from "../types.js" */

/** Push in this browser: where it stands and, ahead of the button, what turning it on means. */
export class OptIn extends Component {
  start() {
    const { client, text } = this;
    const status = h("p", { role: "status" });
    const action = h("div", { class: "buttons" });
    const explanation = h("div");
    /** @type {Kind[] | undefined} */
    let kinds;
    let kindsFailed = false;
    /** The catalogue needs a token, so a visitor is offered push without the list of kinds. */
    let isVisitor = false;
    let busy = false;
    /** What the last turning off left undone. */
    let leftOver = "";
    /** Whether the last attempt to turn push on failed, so that trying again means that. */
    let enableFailed = false;

    /** @type {(label: string, work: () => Promise<unknown>, attributes?: object) => HTMLElement} */
    const button = (label, work, attributes) => {
      const onclick = async () => {
        if (busy) return;
        busy = true;
        leftOver = "";
        draw();
        // The opposite button takes this one's place, and must not get the second of two presses.
        const pause = new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
        await work().catch(() => {
          leftOver = text.failed;
        });
        draw();
        await pause;
        busy = false;
        draw();
      };
      return h(
        "button",
        { id: "action", "aria-disabled": `${busy}`, onclick, ...attributes },
        label,
      );
    };
    const turnOn = async () => {
      await client.enable();
      enableFailed = Boolean(client.error);
    };
    const retry = () => Promise.all([enableFailed ? turnOn() : client.sync(), loadKinds()]);
    const turnOff = async () => {
      const { browser, server } = await client.disable();
      if (server !== "done") leftOver = text.serverPending;
      if (browser === "failed") leftOver = `${text.browserFailed} ${leftOver}`;
    };
    const loadKinds = () =>
      this.latest(
        client.preferences.kinds(this.pageLanguage),
        (catalogue) => {
          kinds = catalogue.filter((kind) => kind.enabled && kind.channels.push);
          kindsFailed = false;
          isVisitor = false;
          draw();
        },
        ({ code }) => {
          isVisitor = code === "not_opted_in";
          kindsFailed = !isVisitor;
          draw();
        },
      );

    const draw = () => {
      const { state } = client;
      // A renewal that the push service refuses leaves records, but no subscription.
      const isOff = state === "off" || state === "push-service-error";
      const offered = isOff && (isVisitor || kinds !== undefined);
      const stuck =
        state.endsWith("error") || state === "worker-not-ready" || (isOff && kindsFailed);
      const off = state === "push-service-error" ? `${text.states.off} ` : "";
      const message = `${off}${this.explain(client.error) ?? text.states[state]} ${leftOver}`;
      if (status.textContent !== message) status.textContent = message;
      status.dataset.state = state;
      fill(explanation, offered && this.#preview(kinds));
      this.update(
        action,
        offered && button(text.turnOn, turnOn, { class: "primary" }),
        !offered && stuck && button(text.retry, retry, { id: "retry" }),
        !isOff && client.records.length > 0 && button(text.turnOff, turnOff),
      );
    };

    fill(this.root, h("div", { class: "opt-in", ...this.langAndDir }, status, explanation, action));
    this.on("statechange", () => {
      // Each sync finishes what was left over, or else shows a state that says why not.
      leftOver = "";
      if (!client.error) enableFailed = false;
      if (kindsFailed || isVisitor) loadKinds();
      draw();
    });
    this.on("preferenceschange", () =>
      client.state === "api-error" ? client.sync() : loadKinds(),
    );
    draw();
    loadKinds();
  }

  /** @param {Kind[] | undefined} kinds */
  #preview(kinds) {
    /** @param {Kind} kind */
    const row = ({ label, cadence }) =>
      h("li", {}, h("b", { dir: "auto" }, label), " ", h("small", { dir: "auto" }, cadence));
    return h(
      "div",
      { class: "explanation" },
      h("p", {}, kinds ? this.text.willSend : this.text.guest.willSend),
      kinds && h("ul", {}, ...kinds.map(row)),
      h("small", {}, this.text.howToStop),
    );
  }
}
