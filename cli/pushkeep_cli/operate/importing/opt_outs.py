"""Whether a column that is not read may hold opt-outs. A false alarm costs only an --ignore."""

import re
from functools import lru_cache

from pushkeep_cli.operate.importing import marks
from pushkeep_cli.operate.importing.columns import bare
from pushkeep_cli.operate.importing.names import is_wordlike, words
from pushkeep_cli.operate.importing.values import is_null


def _any_of(text: str) -> re.Pattern[str]:
    return re.compile("|".join(text.split()))


# Each is searched for in a name's words, joined by _. So _? allows `optout` and `opt_out`, and
# a short stem is tied to the ends of a word, as in _ban_.
_ENDING = _any_of("""
    un_?sub de_?sub opt(ed|s)?_?(out|off) revo[kc] withdr[ae]w den(y|ied) declin refus reject
    block black_?list _ban_ banned bounc complain _spam suppress (?<!com)mute snooz paus silenc
    disabl deactiv in_?activ invalid expir _(is)?stale _(is)?gone(at)?_ _(is)?dead_ (un|de)_?regist
    delet discard archiv remov trash destroy erase purg tombston cancel suspend terminat retired
    (?<!dis)closed _(is)?ended_ _stop_ stopped _dn[cd]_ do_?not _dont_ (logged|signed)_?out forgot
    _(not?|never)_?(push|notif|contact|send|subscr) unreach undeliver uninstall unfollow unlink
    exclu(de|sion) ignored dismiss disconnect lapsed(?<!elapsed)(?<!collapsed) obsolete dormant
    _(is)?locked failed
    abgemeldet abmeld d[eé]sabonn d[eé]sinscri disiscri _baja_
""")
_CONSENTING = _any_of("""
    consent opt(ed|s)?_?in(?!f) permi(ssion|tted) allow grant agree gdpr enabl valid _status_
    (?<!last_)(?<!last)(?<!first_)(?<!inter)activ[eo]_ subscribed?_(?!(at|on|date|since)_)
    _wants?_ reachable deliverable contactable _(is)?alive_ _(can|may)_?(contact|push|notif|send)
""")
_DEADLINE = _any_of("expir(?!ed) _until_ valid_(to|till|through)_ _ends?_(at|on|date|time)_")
# These say nothing by themselves: `state` may be Texas, and `notifications` a list.
_SWITCH = _any_of("""
    _state_ push notif alert subscri marketing newsletter receiv accept confirm verif approv
    _send_ _flag_ _live_ _ok_ _off_ _optin_ _current_ _activated_
""")
_ANSWER = _any_of("code response error result http")
_MEANS_OF_LEAVING = re.compile(r"_unsubscribe_(token|url|link|hash|key)_$")
_NOT_A_MARK = re.compile(r"(?<!_status)_(id|token|url|link|hash|count|total|sent|version)_$")
_ENDING_IN_TEXT = _any_of("""
    _un_?sub _opt(ed)?_?out_ _revoked_ _withdrawn_ _denied_ _blocked_ _bounced?_ _expired_
    _disabled_ _deactivated_ _inactive_ _deleted_ _(not|un)_?(registered|subscribed)_ _410_gone_
    _do_not_ _(no|without)_(consent|push|notifications?)_
""")
_OTHER_ENDINGS = {"stop", "paused", "rejected", "deny", "block", "dnd", "dnc", "spam", "terminated"}
_DEAD_ANSWER = re.compile(r"(?<![\w.:/-])(404|410)(?![\w/-]|\.\d)")
_FLAGS = marks.YES | marks.NO
_CODE = re.compile(r"\d|-\d+")
_MAX_TEXT = 200


@lru_cache(maxsize=1024)
def _joined(text: str) -> str:
    return f"_{'_'.join(words(text))}_"


def names_an_ending(column: str) -> bool:
    return bool(_ENDING.search(_joined(column)))


@lru_cache(maxsize=1024)
def name_suggests(column: str) -> bool:
    name = _joined(column)
    if names_an_ending(column):
        return not _MEANS_OF_LEAVING.search(name)
    return bool(_CONSENTING.search(name) or _DEADLINE.search(name)) and not _NOT_A_MARK.search(name)


def value_suggests(column: str, value: object) -> bool:
    if is_null(value):
        return False
    text = str(value).strip()
    name = _joined(column)
    if _ANSWER.search(name) and _DEAD_ANSWER.search(text):
        return True
    is_switch = text.lower() in _FLAGS or _CODE.fullmatch(text)
    if is_switch and _SWITCH.search(name) and not _NOT_A_MARK.search(name):
        return True
    return isinstance(value, str) and len(text) <= _MAX_TEXT and _says_ended(text)


@lru_cache(maxsize=1024)
def _says_ended(text: str) -> bool:
    if bare(text) in marks.OVER or bare(text) in _OTHER_ENDINGS:
        return True
    # A random token now and then spells a word.
    prose = " ".join(filter(is_wordlike, text.split()))
    return bool(_ENDING_IN_TEXT.search(_joined(prose)))


def says_live(value: object) -> bool:
    """Where some rows say `subscribed`, any other word may be the opposite."""
    return isinstance(value, str) and len(value) <= _MAX_TEXT and bare(value) in marks.LIVE
