import { including } from "../inbox-rows.js";
import { arrange, failureNotice, fill, h, icon } from "./dom.js";
import { InboxComponent, linkedId } from "./inbox-component.js";
import { inboxRow } from "./inbox-row.js";

/** @import { InboxSnapshot, InboxStore, InboxView } from "../inbox-store.js" */
/** @import { InboxItem } from "../types.js" */
/** @import { Row } from "./inbox-row.js" */

/** How far back the row of `?notification=ID` is looked for. */
const MOST_PAGES = 5;

/** The list of notifications. Its children appear in the header. */
export class Inbox extends InboxComponent {
  /** @type {InboxView} */
  #view = "all";
  #store = /** @type {InboxStore} */ ({});
  /** @type {Map<string, Row>} */
  #rows = new Map();
  /** @type {string | null} */
  #linked = null;
  #readAll = h("button", { class: "link", onclick: () => this.#store.markAllRead() });
  #tabs = h("div", { class: "tabs" });
  #problem = h("div");
  #list = h("ul", { tabindex: -1 });
  #end = h("div");

  start() {
    const { text } = this;
    this.#linked = linkedId();
    fill(this.#readAll, text.readAll);
    const header = h("header", {}, h("h2", {}, text.notifications), this.#readAll, h("slot"));
    const body = h("div", { class: "scroll" }, this.#list, this.#end);
    const attributes = { class: "inbox", ...this.langAndDir };
    fill(this.root, h("div", attributes, header, this.#tabs, this.#problem, body));
    this.#open(this.#view);
  }

  /** @param {InboxView} view */
  #open(view) {
    this.#view = view;
    const tabs = Object.entries(this.text.views).map(([name, label]) => {
      const onclick = () => name === this.#view || this.#open(/** @type {InboxView} */ (name));
      return h("button", { id: name, "aria-pressed": `${name === view}`, onclick }, label);
    });
    this.update(this.#tabs, ...tabs);
    this.#store = this.watch({ view, only: "items" }, (snapshot) => this.#draw(snapshot));
  }

  /** @param {InboxSnapshot} snapshot */
  #draw(snapshot) {
    const { text } = this;
    const { status, error, actionError, hasMore } = snapshot;
    const problem =
      (actionError && (this.explain(actionError) ?? text.failed)) ||
      (status === "error" && (this.explain(error) ?? text.unknown));
    this.update(this.#problem, problem && failureNotice(text, problem, () => this.#store.retry()));

    this.#readAll.hidden = this.#view === "archived" || status === "visitor";
    this.#tabs.hidden = status === "visitor";
    this.#drawRows(snapshot);
    const placeholder = {
      loading: text.loading,
      "signed-out": text.states["signed-out"],
      visitor: text.guest.noInbox,
      ready: !hasMore && (this.#view === "all" ? text.empty : text.noneHere),
      error: null,
    }[status];
    const isEmpty = !this.#list.firstChild;
    this.update(
      this.#end,
      isEmpty && placeholder && h("p", { class: "empty" }, icon("bell"), placeholder),
      hasMore &&
        h("button", { id: "more", class: "link more", onclick: () => this.#more() }, text.more),
    );
    if (this.#linked && status === "ready") this.#findLinked(this.#linked);
  }

  /** @param {InboxSnapshot} snapshot */
  #drawRows({ items, deleted }) {
    const list = this.#list;
    const focused = this.root.activeElement;
    const position = [...list.children].findIndex((row) => row.contains(focused));
    const previous = this.#rows;
    this.#rows = new Map();
    const elements = (deleted ? including(deleted)(items) : items).map((item) => {
      if (item === deleted) return this.#undoRow(item);
      const row = inboxRow(this, this.#store, item, previous.get(item.id));
      this.#rows.set(item.id, row);
      row.show(item);
      return row.element;
    });
    arrange(list, elements);
    if (focused && position >= 0 && !this.root.activeElement) {
      // A row and not its link or buttons, so that a second Enter does nothing.
      const next = this.root.getElementById(focused.id) ?? elements[position] ?? elements.at(-1);
      (next ?? list).focus({ preventScroll: true });
    }
  }

  /** @param {InboxItem} item The one that was deleted, whose place it takes. */
  #undoRow(item) {
    const { text } = this;
    const id = `deleted-${item.id}`;
    const undo = h("button", { class: "link", onclick: this.#store.undo }, text.undo);
    const attributes = { id, class: "deleted", tabindex: -1 };
    return this.root.getElementById(id) ?? h("li", attributes, text.deleted, undo);
  }

  /** @param {string} id */
  async #findLinked(id) {
    this.#linked = null;
    for (let page = 1; page < MOST_PAGES && !this.#rows.has(id); page++) {
      await this.#store.loadMore();
    }
    this.#rows.get(id)?.element.focus();
  }

  async #more() {
    const shown = this.#list.children.length;
    await this.#store.loadMore();
    /** @type {HTMLElement | undefined} */ (this.#list.children[shown])?.focus();
  }
}
