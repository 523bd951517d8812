"""What the email tests share."""

import re
from html.parser import HTMLParser

ADDRESS = "ada@shop.example"


def reader(stack, address=ADDRESS, **preferences):
    """A participant who wants email, at an address that their token vouches for."""
    person = stack.participant(email=address, email_verified=True)
    person.prefer(email=address, channel_email=True, **preferences)
    return person


def link_in(mail, action):
    return re.search(rf"\S+/email/{action}\S+", mail["text"])[0]


def logged(report, channel="email"):
    (entry,) = [each for each in report["deliveries"] if each["channel"] == channel]
    return entry["outcome"], entry["reason"], entry["attempts"]


def refuse_mail(stack, code, status, **options):
    response = {"ResponseMetadata": {"HTTPStatusCode": status}}
    return stack.calls.fail("SendEmail", code=code, response=response, **options)


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.structure, self.links, self.text = [], [], ""
        self._elements = []
        self._around_text = {}
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.structure.append((tag, [name for name, _ in attributes]))
        self.links += [value for name, value in attributes if name == "href"]
        self._elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        if data.strip() and self.lasttag != "style":
            self.text += data
            self._around_text[data.strip()] = self._elements[-1][1] if self._elements else {}

    def values(self, tag, attribute):
        return [found.get(attribute) for name, found in self._elements if name == tag]

    @property
    def language(self):
        return (*self.values("html", "lang"), *self.values("html", "dir"))

    def language_of(self, text):
        """As the last element with exactly this text has it."""
        return self._around_text[text].get("lang"), self._around_text[text].get("dir")
