"""What is promised of guests, claims and clicks, in a form that shares no code with Pushkeep.

Time is in whole hours. A topic is a pair of purpose and community. A device stands for itself.
"""

import itertools
from dataclasses import dataclass, field

from tests.subscriptions.model import CLOSURE, DAY, RETENTION, ROTATION_LINK, STALE

KEPT_AFTER_EXPIRY = 7 * DAY
KEPT_AFTER_ENDING = 30 * DAY
NOTIFICATION_LIFETIME = 90 * DAY
ACCESS_LIFETIME = 1
CLAIM_MEMORY = 30 * DAY
TTL_LAG = 2 * DAY

_order = itertools.count(1)


@dataclass(eq=False)
class Record:
    live_until: int = 0
    kept_until: int = 0
    turned_off: int | None = None  # a place in the order of events

    def last_until(self, hour):
        self.live_until, self.kept_until = hour, hour + KEPT_AFTER_EXPIRY


@dataclass(eq=False)
class Browser:
    """One holder's records on one device."""

    device: object
    records: dict = field(default_factory=dict)  # by topic, oldest first
    life: object = None  # what a device token names: new whenever the browser comes alive
    stale: bool = False
    claimed_until: int = 0
    successor: tuple | None = None  # a browser, its life, and the hour at which the link ends


class Holder:
    """A guest, or with no id the person."""

    def __init__(self, clock, id=None):
        self.clock = clock
        self.id = id
        self.browsers = {}  # by device
        self.opted_in = {}  # for each topic, its latest start's place in the order of events
        self.until = 0
        self.erased_at = None

    @property
    def now(self):
        return self.clock.now

    @property
    def exists(self):
        return self.erased_at is None and self.now < self.until

    @property
    def marker_ends(self):
        return self.erased_at + CLOSURE

    def live(self, device):
        records = self.browsers[device].records if device in self.browsers else {}
        return {topic: each for topic, each in records.items() if self.now < each.live_until}

    def belongs_to(self, community):
        return any(topic[1] == community for device in self.browsers for topic in self.live(device))

    def wanting(self, device, kind, community):
        return {
            (purpose, held): record
            for (purpose, held), record in self.live(device).items()
            if not self.browsers[device].stale
            and (purpose == "general" or kind == "orders")
            and (not community or held in (None, community))
        }

    def has_claimed(self, device):
        return device in self.browsers and self.now < self.browsers[device].claimed_until

    def opt_in(self, device, topic):
        if topic not in self.live(device) or self.browsers[device].stale:
            self.opted_in[topic] = next(_order)
        self.subscribe(device, [topic])

    def subscribe(self, device, topics):
        browser = self.browsers.setdefault(device, Browser(device))
        if not self.live(device):
            browser.life, browser.successor = object(), None
        browser.stale = False
        for topic in [*self.live(device), *topics]:
            record = browser.records.setdefault(topic, Record())
            record.last_until(self.now + RETENTION[topic[0]])
            record.turned_off = None
        if self.id:  # A guest is one browser.
            for other in self.browsers.keys() - {device}:
                self.end(self.live(other).values())
        return browser

    def end(self, records, by_choice=False):
        for record in records:
            record.live_until, record.kept_until = self.now, self.now + KEPT_AFTER_ENDING
            record.turned_off = next(_order) if by_choice else None

    def unsubscribe(self, device, community):
        chosen = [each for topic, each in self.live(device).items() if topic[1] == community]
        self.end(chosen, by_choice=True)

    def rotate(self, old, device):
        moving = self.live(old.device)
        new = self.subscribe(device, moving)
        self.end(moving.values())
        new.claimed_until = old.claimed_until
        old.successor = new, new.life, self.now + ROTATION_LINK

    def claim(self, guest, device):
        own = self.browsers[device].records if device in self.browsers else {}
        refused = {topic: each.turned_off for topic, each in own.items() if each.turned_off}
        topics = [t for t in guest.live(device) if refused.get(t, -1) < guest.opted_in[t]]
        if topics:
            self.subscribe(device, topics)
        self.browsers[device].claimed_until = self.now + CLAIM_MEMORY
        if guest.browsers[device].stale:
            self.lose_route(device)
        guest.erase(self.now)

    def lose_route(self, device):
        self.browsers[device].stale = True
        for record in self.live(device).values():
            record.last_until(min(record.live_until, self.now + STALE))

    def renew(self, notification):
        """Each browser that accepted it, since a click does not say which it was made on."""
        for device, record in notification.accepted.items():
            browser = self.browsers.get(device)
            if browser and record in browser.records.values():
                wanting = self.wanting(self.latest(browser).device, *notification.about)
                for (purpose, _), each in wanting.items():
                    each.last_until(self.now + RETENTION[purpose])

    def latest(self, browser):
        while browser.successor:
            successor, life, until = browser.successor
            if successor.life is not life or self.now >= until:
                break
            browser = successor
        return browser

    def erase(self, hour):
        self.browsers = {}
        self.erased_at = hour

    def forget(self):
        """Notes when the last record goes, and drops those that have."""
        ends = [r.kept_until for each in self.browsers.values() for r in each.records.values()]
        self.until = max(ends, default=self.until)
        for device, browser in list(self.browsers.items()):
            browser.records = {t: r for t, r in browser.records.items() if self.now < r.kept_until}
            if not browser.records:
                del self.browsers[device]


@dataclass
class AccessToken:
    text: str
    guest: Holder
    device: object  # where it was issued
    expires: int

    @property
    def is_unexpired(self):
        return self.guest.now < self.expires

    @property
    def opens(self):
        return self.is_unexpired and self.guest.exists


@dataclass
class DeviceToken:
    text: str
    holder: Holder
    device: object
    life: object
    expires: int

    @property
    def is_live(self):
        live = self.holder.live(self.device)
        return bool(live) and self.holder.browsers[self.device].life is self.life


@dataclass
class Notification:
    click_token: str
    holder: Holder
    about: tuple  # kind and community
    sent_at: int
    accepted: dict = field(default_factory=dict)  # by device, the oldest record that wanted it
    is_clicked: bool = False
