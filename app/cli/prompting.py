"""The approval prompt, and a change shown exactly."""

import os
import sys
import termios

from rich.text import Text

from ...agents.approvals.prompts import Answer, Prompt
from ...core import limits
from ..operations.spelling_out import visible, visible_lines
from .terminal import error_console

_CHOICES: dict[Answer, tuple[str, str]] = {
    "allow": ("y", "allow"),
    "allow_run": ("r", "allow for this run"),
    "allow_briefly": ("t", f"allow for {limits.GRANT_MINUTES} minutes"),
    "allow_always": ("a", "always allow"),
    "deny": ("n", "deny"),
    "deny_always": ("d", "always deny"),
}
_ROUND_CHOICES: dict[Answer, tuple[str, str]] = {"allow": ("y", "go on"), "deny": ("n", "stop")}
_SPELLED: dict[str, Answer] = {"yes": "allow", "no": "deny"}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def is_attended() -> bool:
    """A job in the background has a terminal too, but would be stopped for reading it."""
    try:
        return os.isatty(2) and os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False


def change_as_text(preview: str) -> Text:
    """Each line is marked, so that none can pass for a part of the prompt."""
    return Text("\n").join(
        Text.assemble(("│ ", "dim"), (line, _DIFF_STYLES.get(line[:1], "")))
        for line in visible_lines(preview)
    )


def ask_at_terminal(prompt: Prompt) -> Answer | None:
    """None at the end of input."""
    known = _CHOICES if prompt.tool else _ROUND_CHOICES
    choices: dict[Answer, tuple[str, str]] = {answer: known[answer] for answer in prompt.answers}
    meanings = dict(_SPELLED)
    for answer, words in choices.items():
        meanings |= dict.fromkeys(words, answer)
    _show(prompt)
    termios.tcflush(0, termios.TCIFLUSH)  # what was typed before this was shown answers nothing
    while True:
        offer = "  ".join(f"[{key}] {label}" for key, label in choices.values())
        error_console.print(f"{offer}\n> ", end="", soft_wrap=True)
        if not (line := sys.stdin.buffer.readline()):
            error_console.print()
            return None
        if answer := meanings.get(line.decode(errors="replace").strip().lower()):
            return answer


def _show(prompt: Prompt) -> None:
    error_console.print()
    if prompt.preview:  # first, so that a long one cannot push the question off the screen
        error_console.print(change_as_text(prompt.preview), soft_wrap=True)
    wish = f"asks to use {prompt.tool}" if prompt.tool else "asks to take another round"
    question = f"{prompt.agent} {wish}: {visible(prompt.summary)}"
    error_console.print(Text(question, "bold"), soft_wrap=True)
    if prompt.note:
        error_console.print(Text(prompt.note, "yellow"), soft_wrap=True)
