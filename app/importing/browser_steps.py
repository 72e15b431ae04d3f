"""changedetection.io's browser steps, as `click`, `wait_for` and `exclude`."""

from .rules import step_target
from .watch import CannotCarry, Watch, as_items, as_table, as_text

_IDLE = ("", "Choose one", "Goto site")
# Lookout waits until a page is drawn, and reads hidden text too.
_NEEDLESS = ("Wait for seconds", "Make all child elements visible")
_OPTIONAL = ("Click element if exists", "Click element containing text if exists", "Scroll down")


def add_steps(watch: Watch, written: object) -> None:
    for step in map(as_table, as_items(written)):
        operation = as_text(step.get("operation"))
        if operation not in _IDLE:
            watch.browser = True
            selector, text = (as_text(step.get(k)).strip() for k in ("selector", "optional_value"))
            _add_step(watch, operation, selector, text)


def _add_step(watch: Watch, operation: str, selector: str, text: str) -> None:
    match operation:
        case "Click element" | "Click element containing text":
            target = selector if operation == "Click element" else text and f"text={text}"
            if target:
                watch.click.append(step_target(target))
                watch.wait_for = ""  # a click waits for its own element
        case "Wait for text" | "Wait for text in element":
            watch.wait_for = text and f"text={text}"
        case "Remove elements":
            watch.exclude += filter(None, [selector])
        case _ if operation in _OPTIONAL:
            watch.notes.append(f"the browser step `{operation}` has no equivalent")
        case _ if operation in _NEEDLESS:
            pass
        case _:
            raise CannotCarry(
                "a browser step types, chooses or runs a script, and Lookout only clicks and waits"
            )
