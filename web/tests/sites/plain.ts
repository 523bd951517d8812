// A site without React. It is only type-checked.

import { type Claim, Pushkeep } from "pushkeep";
import { defineComponents, type SomeTexts } from "pushkeep/components";
import { createInboxStore } from "pushkeep/inbox-store";

const pushkeep = new Pushkeep({ apiUrl: "/api", getToken: () => null });
const en: SomeTexts = { empty: "All caught up" };
defineComponents(pushkeep, { texts: { en } });

const bell: HTMLElement | null = document.querySelector("pushkeep-bell");
createInboxStore(pushkeep, { kind: ["orders"], view: "unread" }).subscribe(({ unreadCount }) => {
  bell?.setAttribute("title", `${unreadCount}`);
});

const withoutLogin = new Pushkeep({ apiUrl: "/api", guests: true });
const claimed: Claim = await withoutLogin.claim();
const guestId: string | null = withoutLogin.guestId ?? claimed.guestId;
bell?.setAttribute("data-guest", `${guestId}`);

// @ts-expect-error: there is no such view
createInboxStore(pushkeep, { view: "starred" });
