"""Text that moves by itself: clocks, counters, tokens and placeholders."""

import re

from .dates import COUNTDOWN, MOMENT, RELATIVE_TIME
from .fingerprints import fingerprint

CLOCK = "clock"
COUNTER = "counter"
DATE_STAMP = "date stamp"
ROTATION = "text that rotates at every capture"

LONGEST = 600  # characters; longer text is prose
_MARK = "\ufffc"

_COUNTED = (
    r"(?:(?:page ?)?views?|reads|likes?|comments?|replies|reply|shares|followers?|subscribers?"
    r"|stars|forks|watching|watchers|upvotes?|downloads|visitors?|visits|hits|reviews|ratings"
    r"|(?:users?|people|members?|guests?) (?:are )?(?:online|viewing|found this)|online now"
    r"|aufrufe|kommentare?|besucher|vues|commentaires?|abonnés|visitas|vistas|comentarios"
    r"|visualizzazioni|visualizações|weergaven|просмотр\w{0,2})"
)
_FIGURE = r"\d[\d,.]{0,14}(?: \d{3}){0,3}[km]?"
COUNT = re.compile(
    rf"(?<![\w.,])(?P<figure>{_FIGURE}) (?P<noun>{_COUNTED})\b(?! ?/"
    rf"| (?:per|a|each|included|max)\b)|\b(?P<label>{_COUNTED}|viewed|visitor (?:number|no\.)|star"
    rf"|fork):? [(#]?(?P<value>{_FIGURE})\b|(?:阅读|浏览|閲覧|조회)[量数수]?[:：]? ?{_FIGURE}"
    r"|\b\d+ (?:out of|of|von|de) \d+ (?:\w+ )?(?:found this|fanden dies)|cela utile ?: \d+ sur \d+"
    rf"|(?:[★☆⭐]\ufe0f?|^github) ?(?:(?=[\d,.]{{0,9}}(?:\d{{3}}|k)){_FIGURE})$"
    rf"|(?<![\d.,]){_FIGURE} ?(?:次浏览|次阅读|回視聴)",
    re.IGNORECASE,
)
_STAMP = re.compile(
    r"(?:\b(?:updated?|modified|revised|reviewed|edited|generated|built|rendered|checked|check"
    r"|refreshed|retrieved|accessed|printed|published|synced|as (?:of|at)"
    r"|(?:current|server|local) (?:time|date)|today(?: is)?|stand|aktualisiert|aktualisierung"
    r"|geändert|mise? à jour|modifiée?|modification|actualizad[oa]|actualización|aggiornat[oa]"
    r"|aggiornamento|atualizad[oa]|bijgewerkt|обновлено)|更新(?:时间|日時|日|于)?)(?: (?:on|at|am"
    r"|le|el|il|em|op|date|time))?[ :：|]{0,4}"
    rf"(?:{_MARK}|today|yesterday)(?:[ ,]{{1,2}}(?:at )?{_MARK})?",
    re.IGNORECASE,
)
_AGE = re.compile(
    rf"\b(posted|updated|added|published|edited):? (?:on )?(?:today|yesterday|{_MARK}"
    r"|(?:this|last) (?:week|month|year))"
    r"|^(?:today|yesterday)$",
    re.IGNORECASE,
)
_TIMING = re.compile(
    r"\b(?:generated|rendered|loaded|served|executed|processed) in [\d.,]+ ?(?:ms|s"
    r"|sec(?:ond)?s?)\b|\b\d+ min(?:ute)?s? read\b|\breading time:? \d+ min(?:ute)?s?",
    re.IGNORECASE,
)
_RUNNING_CLOCK = re.compile(r"\d\d?:\d\d:\d\d(?: ?[AP]M)?(?: [A-Z]{2,4})?")
_YEARS = re.compile(
    r"(?:©|\(c\)|copyright)[^\d]{0,40}(?:19|20)\d\d(?: ?[-–] ?\d{2,4})?|(?:19|20)\d\d ?©",
    re.IGNORECASE,
)
_NAMED_TOKEN = re.compile(
    r"\b(?:(?:trace|request|session|ray|correlation|visitor|tracking|server|debug)[ _-]?id|csrf\w*"
    r"|nonce|served by|your ip(?: address)?(?: is)?)[ :=#]{1,4}(?=[\w.:-]{0,60}\d)[\w.:/+=-]{4,}"
    r"|\b(?:build|rev(?:ision)?|token|session"
    r"|ref(?:erence)?)[ :=#]{1,4}(?=[a-f\d]*[a-f])(?=[a-f]*\d)[a-f\d]{7,64}\b"
    r"|(?<=[?&])(?:utm_[a-z]+|fbclid|gclid|_ga|_gl)=[\w.*%-]+",
    re.IGNORECASE,
)
_MOVING_PART = re.compile(
    r"\d|ago|now|day|(?:this|last) [wmy]|utm_|vor |il y a|hace |há |eben|instant| fa|刚",
    re.IGNORECASE,
)
_FILLER = re.compile(
    r"(?:loading|please wait|chargement(?: en cours)?|wird geladen|laden|cargando"
    r"|caricamento)[.… ]*|skip to (?:main )?content|(?:back|scroll|return) to top"
    r"|edit (?:this page|on \w+)|rss(?: feed)?|print(?: this page)?"
    r"|copy(?: page| link| code| to clipboard)?|copied!?|share(?: this(?: \w+)?| on \w+)?"
    r"|(?:read|show|see|learn) (?:more|less)\W*|close|menu|search|advertisement|on this page"
    r"|good (?:morning|afternoon|evening)\W*"
    r"|table of contents|in this article|(?:expand|collapse) all|ask ai|copy for llms?"
    r"|(?:copy|view) as markdown|did this answer your question\??"
    r"|(?:manage )?cookies? (?:settings|preferences)|manage cookies|your privacy choices"
    r"|was this (?:page |article )?(?:helpful|useful)\??|\d+ min(?:ute)?s? read|[•·"
    r"|/×→←›‹»«>_*#¶ ]+",
    re.IGNORECASE,
)


def is_filler(text: str) -> bool:
    """A placeholder, separator or control that says nothing about the page's subject."""
    return len(text) < 40 and bool(_FILLER.fullmatch(text))


def are_one_line(first: str, second: str) -> bool:
    """A count or a date stamp whose label stands in a box of its own."""
    if len(first) > 25 or len(second) > 45:
        return False
    if first[0].isdecimal():
        return not second[0].isdecimal() and bool(COUNT.fullmatch(f"{first} {second}"))
    return bool(_STAMP.search(f"{first} {_MARK}") and MOMENT.fullmatch(second))


def is_timestamp(text: str) -> bool:
    """Nothing but a moment, and to the second: no person sets a deadline that way."""
    return bool(MOMENT.fullmatch(text) and _RUNNING_CLOCK.search(text))


def has_aged(before: str, after: str) -> bool:
    """`6 days ago`, which has become a date."""
    return RELATIVE_TIME.sub(_MARK, before) == MOMENT.sub(_MARK, after) != after


def may_move(before: str, after: str) -> bool:
    """A quick test that spares most edits the patterns below."""
    return bool(_MOVING_PART.search(before) or _MOVING_PART.search(after))


def steady(text: str) -> str:
    """A fingerprint of the text without anything in it that may move by itself."""
    for _, mask in _MASKS:
        text = mask(text)
    return fingerprint(text)


def volatile_reasons(before: str, after: str) -> list[str]:
    """What moved, if nothing else did. A side is empty for text that came or went."""
    if max(len(before), len(after)) > LONGEST:
        return []
    reasons: list[str] = []
    for reason, mask in _MASKS:
        masked = mask(before), mask(after)
        if masked == (before, after):
            continue
        old, new = (fingerprint(text) for text in masked)
        if _masked_parts(before, masked[0]) != _masked_parts(after, masked[1]):
            reasons.append(reason)
        if old == new or not (old + new).strip(_MARK):
            return reasons
        before, after = masked
    return []


def _masked_parts(text: str, masked: str) -> list[str]:
    kept = set(masked.split())
    return [word for word in text.split() if word not in kept]


def _mask_clocks(text: str) -> str:
    if _RUNNING_CLOCK.fullmatch(text):
        return _MARK
    for pattern in (RELATIVE_TIME, COUNTDOWN, _TIMING):
        text = pattern.sub(_MARK, text)
    return _AGE.sub(rf"\1 {_MARK}", text)


def _mask_stamps(text: str) -> str:
    """Only the dates that say when the page was made."""
    if not _STAMP.search(dated := MOMENT.sub(_MARK, text.replace(_MARK, "\0"))):
        return text
    others = iter(MOMENT.findall(text))
    stamps = {at for found in _STAMP.finditer(dated) for at in range(*found.span())}

    def restore(mark: re.Match[str]) -> str:
        moment = next(others, "")
        return _MARK if mark.start() in stamps else moment

    return re.sub(_MARK, restore, dated).replace("\0", _MARK)


def _mask_counts(text: str) -> str:
    is_sentence = len(text) > 40 and text.endswith(".")
    if is_sentence:
        return text
    return COUNT.sub(lambda found: _MARK + (found["noun"] or found["label"] or "")[:4], text)


def _mask_years(text: str) -> str:
    return _YEARS.sub(lambda notice: re.sub(r"\d[\d –-]*", _MARK, notice[0]), text)


def _mask_tokens(text: str) -> str:
    return _NAMED_TOKEN.sub(_MARK, text)


_MASKS = (
    (CLOCK, _mask_clocks),
    ("copyright year", _mask_years),
    ("token", _mask_tokens),
    (DATE_STAMP, _mask_stamps),
    (COUNTER, _mask_counts),
)
