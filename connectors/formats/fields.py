"""What the name of a JSON field or of a column says about its values."""

import re
from functools import lru_cache

IDS = (
    *("id", "uuid", "uid", "gid", "guid", "key", "identifier", "sku", "isbn", "sha", "number"),
    *("slug", "symbol", "path", "name"),
)
OTHER_ID = re.compile(r".*(?:[_ ][iI][dD]|Id|ID)|ur[il]|loc")
TITLES = ("title", "name", "summary", "subject")
NUMBERS = ("identifier", "number", "key")  # what people call an item, where its id is opaque

# Fields that tell of the request, or that only date another change.
_BOOKKEEPING = re.compile(
    r"(?:last)?(?:updated|generated|fetched|retrieved|synced|exported|cached|checked|refreshed)"
    r"(?:at|on|time|date)|(?:last)?(?:updated|generated|fetched|retrieved|synced)"
    r"|last(?:update|checked|refreshed|mod|serial)|etag|servertime(?:stamp)?|nonce|[cx]srf(?:token)?"
    r"|(?:x|xamzn?|cf)?(?:req|request|trace|span|correlation|ray)(?:uu)?id|traceparent"
    r"|(?:next|prev|previous|start|end)(?:cursor|(?:page|sync)token)|(?:took|elapsed)(?:ms)?"
)
# In an item these are data. Around the items, they tell when and how fast the answer was made.
_ENVELOPE = re.compile(
    r"(?:request|response|current)?timestamp|ts|now|currenttime|requestedat|servedby"
    r"|(?:request|response|generation|query|execution|processing|elapsed|render)time(?:in)?(?:ms)?"
    r"|x?ratelimit(?:remaining|reset|used)"
)
_AUDIENCE = re.compile(
    r"(?:download|view|like|star|stargazer|watcher|subscriber|follower|fork)s?count|watchers|forks"
)
_BIRTH = re.compile(r"(?:created|published|released|posted)(?:at|on|date)?|(?:pub|release)?date")


@lru_cache(maxsize=4096)
def is_bookkeeping(name: str) -> bool:
    return bool(_BOOKKEEPING.fullmatch(_folded(name)))


def is_about_the_answer(parent: str, name: str) -> bool:
    """For a field outside every list. `request: {id: 7}` counts as `request_id` does."""
    joined = _folded(parent + name)
    is_timing = _ENVELOPE.fullmatch(_folded(name)) and _folded(parent) in _WRAPPERS
    return bool(is_timing or _ENVELOPE.fullmatch(joined) or _BOOKKEEPING.fullmatch(joined))


def is_counter(parent: str, name: str) -> bool:
    """A tally of what the public does, which moves though nobody changed anything."""
    return parent == "reactions" or bool(_AUDIENCE.fullmatch(_folded(name)))


def is_birth_date(name: str) -> bool:
    return bool(_BIRTH.fullmatch(_folded(name)))


_WRAPPERS = ("", "meta", "metadata", "status", "info", "debug", "header", "request", "response")


def _folded(name: str) -> str:
    return re.sub("[_ @-]", "", name.lower())
