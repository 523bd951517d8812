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
    const announcer = h("span", { class: "unseen", role: "status", lang: this.language });
    const panel = h("dialog", {
      part: "panel",
      ...this.langAndDir,
      "aria-label": text.notifications,
      onclick: (/** @type {MouseEvent} */ event) => {
        // A click on the backdrop has the dialog itself as its target.
        if (event.target === panel || followsLink(event)) panel.close();
      },
      onclose: () => panel.open || fill(panel),
    });
    const open = () => {
      const { top, bottom, left, right } = button.getBoundingClientRect();
      const upwards = top > innerHeight - bottom;
      panel.classList.toggle("upwards", upwards);
      panel.style.setProperty("--offset", `${(upwards ? innerHeight - top : bottom) + GAP}px`);
      // The panel ends where the bell does, in the page's direction, as far as the window allows.
      const aligned = getComputedStyle(this).direction === "rtl" ? left : right - PANEL_WIDTH;
      const furthest = document.documentElement.clientWidth - PANEL_WIDTH - GAP;
      panel.style.setProperty("--left", `${Math.max(GAP, Math.min(aligned, furthest))}px`);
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
        lang: this.language,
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
      const label = count ? this.counted(text.unreadCount, count) : text.notifications;
      button.setAttribute("aria-label", label);
      const digits = count ? Math.min(count, 99).toLocaleString(this.language) : "";
      badge.textContent = count > 99 ? `${digits}+` : digits;
      announcer.textContent = count > known ? label : "";
      known = count;
    };
    const refresh = () => this.latest(this.client.inbox.unreadCount(), show, () => {});
    this.followInbox(refresh);
  }
}
