"""What all commands print with. Text from outside stays text."""

import json
import re
from collections.abc import Sequence
from datetime import date
from pathlib import PurePath
from typing import Annotated

from cyclopts import Parameter
from rich.console import Console
from rich.text import Text

# Use as `*, json: Json = False`.
Json = Annotated[bool, Parameter(name="--json", help="Print JSON, and nothing else.")]

# Markup is off, so no string can style itself or make a link. Style with `Text` or `style=`.
console = Console(markup=False, emoji=False, highlight=False)
error_console = Console(markup=False, emoji=False, highlight=False, stderr=True)

# Controls but tab and newline, overrides of the writing direction, and lone surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Drops whatever a terminal would obey rather than show."""
    return _UNPRINTABLE.sub("", text)


def safe(text: str, style: str = "") -> Text:
    """Outside text, fit for any console, table or panel."""
    return Text(printable(text), style=style)


def say(text: str = "", style: str = "") -> None:
    """Prints without wrapping, so that paths and commands can be copied."""
    console.print(safe(text, style), soft_wrap=True)


def print_error(message: str) -> None:
    error_console.print(Text.assemble(("error: ", "bold red"), safe(message)), soft_wrap=True)


def print_problems(problems: Sequence[str]) -> int:
    """Gives the exit code of a command that went on despite them."""
    for problem in problems:
        print_error(problem)
    return int(bool(problems))


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2, default=_as_json))


def _as_json(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, PurePath):
        return str(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")
