import { Component } from "./component.js";
import { fill, h } from "./dom.js";

/** @import { Kind } from "../types.js" */

/** Push in this browser: where it stands and, ahead of the button, what turning it on means. */
export class OptIn extends Component {
  start() {
    const { client, text } = this;
    const status = h("p", { role: "status" });
    const action = h("div");
    const explanation = h("div");
    /** @type {Kind[] | undefined} */
    let kinds;
    let kindsFailed = false;
    let busy = false;
    /** What the last turning off left undone. */
    let leftOver = "";

    /** @type {(label: string, work: () => Promise<unknown>, style?: string) => HTMLElement} */
    const button = (label, work, style) => {
      const onclick = async () => {
        if (busy) return;
        busy = true;
        leftOver = "";
        draw();
        await work().catch(() => {
          leftOver = text.failed;
        });
        busy = false;
        draw();
      };
      return h(
        "button",
        { id: "action", class: style, "aria-disabled": `${busy}`, onclick },
        label,
      );
    };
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
          draw();
        },
        () => {
          kindsFailed = true;
          draw();
        },
      );

    const draw = () => {
      const { state } = client;
      const canOptIn = !client.records.length && ["off", "push-service-error"].includes(state);
      const offered = canOptIn && kinds;
      const stuck = state.endsWith("error") || state === "worker-not-ready" || kindsFailed;
      const retry = () => Promise.all([client.sync(), loadKinds()]);
      const message = `${this.explain(client.error) ?? text.states[state]} ${leftOver}`;
      if (status.textContent !== message) status.textContent = message;
      status.dataset.state = state;
      fill(explanation, offered && this.#preview(offered));
      this.update(
        action,
        client.records.length > 0 && button(text.turnOff, turnOff),
        offered && button(text.turnOn, () => client.enable(), "primary"),
        !offered && !client.records.length && stuck && button(text.retry, retry),
      );
    };

    fill(this.root, h("div", { class: "opt-in", ...this.langAndDir }, status, explanation, action));
    this.on("statechange", () => {
      // Each sync finishes what was left over, or else shows a state that says why not.
      leftOver = "";
      draw();
    });
    this.on("preferenceschange", loadKinds);
    draw();
    loadKinds();
  }

  /** @param {Kind[]} kinds */
  #preview(kinds) {
    /** @param {Kind} kind */
    const row = ({ label, cadence }) =>
      h("li", {}, h("b", { dir: "auto" }, label), " ", h("small", { dir: "auto" }, cadence));
    return h(
      "div",
      { class: "explanation" },
      h("p", {}, this.text.willSend),
      h("ul", {}, ...kinds.map(row)),
      h("small", {}, this.text.howToStop),
    );
  }
}
