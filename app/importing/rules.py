"""Other tools' selectors, ignore rules and intervals, as Lookout spells them."""

import re

from ...connectors.formats.paths import parse_paths
from .watch import CannotCarry

_LEADING_FLAGS = re.compile(r"\(\?([a-zA-Z]+)\)")
_XPATH_STEP = re.compile(
    r"""(?P<axis>//?)(?P<tag>[a-zA-Z][\w-]*|\*)
    (?:\[\s*(?:(?P<place>\d+)|(?P<last>last\(\))|@(?P<present>[\w-]+)
      |(?:(?P<test>contains|starts-with)\(\s*)?@(?P<name>[\w-]+)\s*(?(test),|=)\s*
       (?P<quote>['"])(?P<value>[^'"\\]*)(?P=quote)(?(test)\s*\)))\s*\])?""",
    re.VERBOSE,
)
_XPATH_UNION = re.compile(r"\|(?=\s*/)")
_XPATH_PREFIX = re.compile(r"xpath(?:1?:|=)|(?=\(?/)")
_OPERATORS = {None: "=", "contains": "*=", "starts-with": "^="}
_FEED_ENTRY = re.compile(r"(?:(?:rss|channel|feed)[ >]+)*(?:item|entry)(?:[ >]+(\w+))?")
_FEED_FIELDS = {
    **{name: name for name in ("title", "link")},
    **dict.fromkeys(("description", "summary", "content"), "text"),
}
_MINUTE, _HOUR, _DAY = 60, 3600, 86400
_SCHEDULES = {
    _MINUTE: "* * * * *",
    **{n * _MINUTE: f"*/{n} * * * *" for n in (2, 3, 4, 5, 6, 10, 12, 15, 20, 30)},
    _HOUR: "0 * * * *",
    **{n * _HOUR: f"0 */{n} * * *" for n in (2, 3, 4, 6, 8, 12)},
    _DAY: "0 9 * * *",
    7 * _DAY: "0 9 * * 1",
    31 * _DAY: "0 9 1 * *",
}


def lines_containing(text: str) -> str:
    literal = " ".join(re.escape(word) for word in text.split())
    return f"(?i)^.*{literal}.*"


def lines_matching(pattern: str, flags: str = "") -> str:
    """Lookout drops only what a pattern matches, so this one takes in the rest of the line."""
    if leading := _LEADING_FLAGS.match(pattern):
        pattern, flags = pattern[leading.end() :], flags + leading[1]
    return f"(?{flags})^.*(?:{pattern}).*" if flags else f"^.*(?:{pattern}).*"


def having(attribute: str, value: str, operator: str = "=") -> str:
    if (attribute, operator) == ("id", "=") and re.fullmatch(r"[a-zA-Z][\w-]*", value):
        return f"#{value}"
    escaped = re.sub(r'["\\]', r"\\\g<0>", value)
    return f'[{attribute}{operator}"{escaped}"]'


def as_css(selector: str) -> str:
    """From CSS, or from an XPath that its start gives away."""
    prefix = _XPATH_PREFIX.match(selector)
    return xpath_as_css(selector[prefix.end() :]) if prefix else selector


def step_target(selector: str) -> str:
    """From one of Playwright's selectors."""
    return as_css(selector.strip().removeprefix("css="))


def json_path(expression: str) -> str:
    path = re.sub(r"^(?:json|jq|jqraw):", "", expression.strip()).strip()
    try:
        parse_paths(path)
    except ValueError:
        raise CannotCarry("its JSON filter does more than follow a path") from None
    return path


def feed_fields(selector: str) -> str | None:
    """What CSS picks from a feed's entries: empty for all of each, None if it picks otherwise."""
    entries = [_FEED_ENTRY.fullmatch(part.strip()) for part in selector.split(",")]
    if not all(entries):
        return None
    fields = [_FEED_FIELDS.get(entry[1], "") for entry in entries if entry]
    return ", ".join(dict.fromkeys(fields)) if all(fields) else ""


def xpath_as_css(path: str) -> str:
    return ", ".join(_path_as_css(one.strip()) for one in _XPATH_UNION.split(path))


def _path_as_css(path: str) -> str:
    """Only a path of tags, each with a position or a test of an attribute, has a twin."""
    path = re.sub(r"//?text\(\)$", "", path)
    if not path or _XPATH_STEP.sub("", path):
        raise CannotCarry("its XPath has no CSS equivalent, and Lookout has no XPath")
    css = ""
    for step in _XPATH_STEP.finditer(path):
        if css:
            css += " " if step["axis"] == "//" else " > "
        css += step["tag"]
        among = "child" if step["tag"] == "*" else "of-type"
        if step["place"]:
            css += f":nth-{among}({step['place']})"
        elif step["last"]:
            css += f":last-{among}"
        elif step["present"]:
            css += f"[{step['present']}]"
        elif step["name"]:
            test = having(step["name"], step["value"], _OPERATORS[step["test"]])
            css = css.removesuffix("*") + test
    return css


def schedule_for(seconds: float) -> tuple[str, bool]:
    """Cron that checks at least as often, down to a minute, and whether it is exact."""
    period = max((period for period in _SCHEDULES if period <= seconds), default=_MINUTE)
    return _SCHEDULES[period], period == seconds
