import { Component } from "./component.js";
import { fill, h, icon, iconButton } from "./dom.js";

const PANEL_WIDTH = 400;
const GAP = 8;

/**
 * In this tab, where a site that routes without page loads would leave the panel over the new view.
 * @param {MouseEvent} click
 */
const followsLink = (click) =>
  !(click.ctrlKey || click.metaKey || click.shiftKey) &&
  click.composedPath().some((node) => node instanceof HTMLAnchorElement && node.href);

/** A button with the unread count, which opens the inbox. */
export class Bell extends Component {
  start() {
    const { text } = this;
    const badge = h("span", { class: "badge", part: "badge", "aria-hidden": "true" });
    const announcer = h("span", { class: "unseen", role: "status" });
    const panel = h("dialog", {
      part: "panel",
      lang: this.language,
      "aria-label": text.notifications,
      onclick: (/** @type {MouseEvent} */ event) => {
        // A click on the backdrop has the dialog itself as its target.
        if (event.target === panel || followsLink(event)) panel.close();
      },
      onclose: () => panel.open || fill(panel),
    });
    const open = () => {
      const { top, bottom, right } = button.getBoundingClientRect();
      const upwards = top > innerHeight - bottom;
      panel.classList.toggle("upwards", upwards);
      panel.style.setProperty("--offset", `${(upwards ? innerHeight - top : bottom) + GAP}px`);
      panel.style.setProperty("--left", `${Math.max(GAP, right - PANEL_WIDTH)}px`);
      const inbox = this.nested("inbox");
      inbox.append(iconButton("close", text.close, { onclick: () => panel.close() }));
      fill(panel, inbox);
      panel.showModal();
      // The list is about to be fresh, and the badge must agree with it.
      refresh();
    };
    const button = h(
      "button",
      {
        class: "icon bell",
        part: "button",
        "aria-haspopup": "dialog",
        "aria-label": text.notifications,
        onclick: open,
      },
      icon("bell"),
      badge,
    );
    fill(this.root, button, announcer, panel);

    let known = Infinity;
    /** @param {{count: number}} unread */
    const show = ({ count }) => {
      const label = count ? `${text.notifications}, ${text.unread}: ${count}` : text.notifications;
      button.setAttribute("aria-label", label);
      badge.textContent = count > 99 ? "99+" : `${count || ""}`;
      announcer.textContent = count > known ? label : "";
      known = count;
    };
    const refresh = () => this.latest(this.client.inbox.unreadCount(), show, () => {});
    this.followInbox(refresh);
  }
}
