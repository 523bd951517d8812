import { isGone } from "../http.js";
import { Component } from "./component.js";
import { fill, h, icon, iconButton, safeUrl, timeAgo } from "./dom.js";

/** @import { InboxItem } from "../types.js" */

const PAGE_SIZE = 20;
const CLICK_WAIT_MS = 1000;
const RTL_LETTER = /(?=\p{L})[\u0590-\u08ff\ufb1d-\ufefc\u{1e800}-\u{1efff}]/u;

/**
 * A body may be in another language than its title, as a user's comment is.
 * @param {InboxItem} item
 */
function paragraph({ body, lang, dir }) {
  const likeTitle = RTL_LETTER.test(body) === (dir === "rtl");
  return h("p", { dir: likeTitle && dir === "rtl" ? dir : "auto", lang: likeTitle && lang }, body);
}

/** The list of notifications. Its children appear in the header. */
export class Inbox extends Component {
  /** @type {InboxItem[]} */
  #items = [];
  /** @type {string | null} */
  #cursor = null;
  #pages = 1;
  /** @type {string | null} The notification that a private kind's push or mail led here for. */
  #linked = null;
  // Lists may trail a write, so what the person has just done is laid over what they return.
  #read = new Set();
  #deleted = new Set();
  /** The calls that record a click, by the id of the action's link. */
  #clicks = new Map();
  #brokenImages = new Set();
  #body = h("div", { class: "scroll" });
  #problem = h("div", { role: "alert" });

  start() {
    const { text } = this;
    this.#items = [];
    this.#pages = 1;
    fill(this.#problem);
    fill(this.#body, h("p", { class: "empty" }, text.loading));
    const header = h(
      "header",
      {},
      h("h2", {}, text.notifications),
      h("button", { class: "link", onclick: () => this.#readAll() }, text.readAll),
      h("slot"),
    );
    const attributes = { class: "inbox", ...this.langAndDir };
    fill(this.root, h("div", attributes, header, this.#problem, this.#body));
    this.#linked = new URLSearchParams(location.search).get("notification");
    this.followInbox(() => this.#refresh());
  }

  /** Loads again as many pages as are open, so that the reader keeps their place. */
  #refresh() {
    const load = async () => {
      const items = [];
      let cursor = null;
      for (let page = 0; page < this.#pages && (cursor || !page); page++) {
        const answer = await this.client.inbox.list({ cursor, limit: PAGE_SIZE });
        items.push(...answer.items);
        cursor = /** @type {string | null} */ (answer.cursor);
      }
      return { items, cursor };
    };
    return this.latest(
      load(),
      ({ items, cursor }) => {
        this.#items = items;
        this.#cursor = cursor;
        fill(this.#problem);
        this.#draw();
        this.#focus(this.#linked);
        this.#linked = null;
      },
      (error) => {
        if (error.code === "signed_out") {
          return fill(this.#body, h("p", { class: "empty" }, this.text.states["signed-out"]));
        }
        if (!this.#items.length) fill(this.#body);
        this.#complain(error);
      },
    );
  }

  get #visible() {
    return this.#items.filter(({ id }) => !this.#deleted.has(id));
  }

  #draw() {
    const { text } = this;
    const rows = this.#visible.map((item) => this.#row(item));
    this.update(
      this.#body,
      rows.length
        ? h("ul", {}, ...rows)
        : !this.#cursor && h("p", { class: "empty" }, icon("bell"), text.empty),
      this.#cursor &&
        h("button", { id: "more", class: "link more", onclick: () => this.#more() }, text.more),
    );
  }

  /** @param {InboxItem} item */
  #row(item) {
    const { text } = this;
    const { id } = item;
    const unread = !item.read_at && !this.#read.has(id);
    const markRead = () => unread && this.#change(this.#read, [id], this.client.inbox.markRead(id));
    /** @type {(action: () => void, focusId?: string) => () => void} */
    const thenFocus = (action, focusId) => () => {
      action();
      this.#focus(focusId);
    };
    const remove = () => this.#change(this.#deleted, [id], this.client.inbox.delete(id));
    const visible = this.#visible;
    const position = visible.indexOf(item);
    const neighbour = visible[position + 1] ?? visible[position - 1];
    const updates = item.count > 1 && ` · ${this.counted(text.updates, item.count)}`;
    const link = {
      id: `open-${id}`,
      href: safeUrl(item.url),
      class: "title",
      lang: item.lang,
      dir: item.dir ?? "auto",
      // Redrawing during the click would take the link away before it is followed.
      onclick: () => unread && this.client.inbox.markRead(id).catch(() => {}),
    };
    // With a `dir` of its own, the hidden word has no say in the title's.
    const marker = unread && h("span", { class: "unseen", ...this.langAndDir }, `${text.unread} `);
    return h(
      "li",
      { class: unread && "unread", "data-severity": item.severity, part: "item" },
      this.#image(item.icon),
      h(
        "div",
        { class: "grow" },
        h("a", link, marker, item.title),
        paragraph(item),
        this.#image(item.image),
        h("small", {}, timeAgo(item.created_at, this.language), updates),
        this.#actions(item),
      ),
      unread &&
        iconButton("check", text.read, {
          id: `read-${id}`,
          "aria-describedby": link.id,
          onclick: thenFocus(markRead, id),
        }),
      iconButton("trash", text.delete, {
        id: `delete-${id}`,
        "aria-describedby": link.id,
        onclick: thenFocus(remove, neighbour?.id),
      }),
    );
  }

  /** @param {string | null} url */
  #image(url) {
    const src = url && !this.#brokenImages.has(url) && safeUrl(url);
    if (!src) return null;
    const onerror = () => {
      this.#brokenImages.add(url);
      image.remove();
    };
    // `src` is last, since a browser may start loading as soon as it is set.
    const image = h("img", {
      alt: "",
      loading: "lazy",
      referrerpolicy: "no-referrer",
      onerror,
      src,
    });
    return image;
  }

  /** @param {InboxItem} item */
  #actions(item) {
    const links = (item.actions ?? []).map((action) => {
      const id = `action-${item.id}-${action.id}`;
      const href = safeUrl(action.url);
      /** @param {MouseEvent} event */
      const onclick = async (event) => {
        const recording =
          this.#clicks.get(id) ??
          this.client.inbox.click(item.id, action.id).catch(() => this.#clicks.delete(id));
        this.#clicks.set(id, recording);
        if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
        // Leaving at once would lose the click to a getToken that is still running.
        event.preventDefault();
        await Promise.race([recording, new Promise((done) => setTimeout(done, CLICK_WAIT_MS))]);
        location.assign(`${href}`);
      };
      const attributes = { id, href, dir: "auto", "aria-describedby": `open-${item.id}`, onclick };
      return href && h("a", attributes, action.label);
    });
    return links.some(Boolean) && h("div", { class: "row actions" }, ...links);
  }

  /** @param {string | null} [id] */
  #focus(id) {
    this.root.getElementById(`open-${id}`)?.focus();
  }

  async #more() {
    const shown = this.#visible.length;
    this.#pages++;
    await this.#refresh();
    this.#focus(this.#visible[shown]?.id);
  }

  #readAll() {
    const ids = this.#items.map(({ id }) => id);
    // Only up to the newest on screen: one that has arrived since has not been seen.
    const newest = this.#items[0]?.created_at;
    if (newest) this.#change(this.#read, ids, this.client.inbox.markAllRead(newest));
  }

  /**
   * Shows a change at once, and takes it back if the API refuses. A row that is gone just leaves.
   * @param {Set<string>} marks
   * @param {string[]} ids
   * @param {Promise<void>} saving
   */
  #change(marks, ids, saving) {
    for (const id of ids) marks.add(id);
    this.#draw();
    saving.catch((error) => {
      if (isGone(error)) return;
      for (const id of ids) marks.delete(id);
      this.#draw();
      this.#complain(error);
    });
  }

  /** @param {unknown} error */
  #complain(error) {
    const { text } = this;
    const retry = h("button", { class: "link", onclick: () => this.#refresh() }, text.retry);
    const message = this.explain(error) ?? text.failed;
    fill(this.#problem, h("p", { class: "notice" }, message, " ", retry));
  }
}
