"""The text of an imported agent, laid out as a person would write it."""

import re
from collections.abc import Iterable

from ...connectors.web.page import Page
from ...core.secrets import SecretName

_BARE = re.compile(r"[A-Za-z](?:[\w ./=&?%-]|:(?=[\w/]))*(?<! )", re.ASCII)
_NOT_TEXT = {"true", "false", "null", "yes", "no", "on", "off", "y", "n"}

_AGENT = """\
# Imported from {origin}. Try it with `lookout check {name}`.

# What you want to hear about. Changes that it names come first in a report.
brief: {brief}

# Cron: minute, hour, day, month, weekday.
schedule: "{schedule}"
paused: {paused}  # true stops the schedule

# All that this agent may reach.
access:
  pages:
{pages}"""


def agent_text(
    name: str, origin: str, brief: str, schedule: str, paused: bool, entries: Iterable[str]
) -> str:
    return _AGENT.format(
        name=name,
        origin=origin,
        brief=_scalar(brief),
        schedule=schedule,
        paused=str(paused).lower(),
        pages="".join(entries),
    )


def page_entry(page: Page, notes: Iterable[str]) -> str:
    lines = [f"- url: {_scalar(page.url)}"]
    for key in ("label", "key", "render", "wait_for", "select"):
        if text := getattr(page, key):
            lines.append(f"  {key}: {_scalar(text)}")
    for key, rules in (("click", page.click), ("exclude", page.exclude), ("ignore", page.ignore)):
        if rules:
            lines += [f"  {key}:", *(f"    - {_scalar(rule)}" for rule in rules)]
    for key, values in (("headers", page.headers), ("cookies", page.cookies)):
        if values:
            lines.append(f"  {key}:")
            lines += [f"    {_scalar(name)}: {_value(value)}" for name, value in values.items()]
    lines += [f"  # Not carried over: {note}." for note in notes]
    return "".join(f"    {line}\n" for line in lines)


def _value(value: str | SecretName) -> str:
    return _scalar(value) if isinstance(value, str) else f"{{env: {value.env}}}"


def _scalar(text: str) -> str:
    """Always one line. YAML's own writer would take longer than all the rest of an import."""
    if _BARE.fullmatch(text) and text.lower() not in _NOT_TEXT:
        return text
    printable = "".join(c if c.isprintable() else " " for c in text)
    return "'{}'".format(printable.replace("'", "''"))
