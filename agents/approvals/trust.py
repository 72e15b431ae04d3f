"""trust.json: lasting rules, as `{"AGENT": {"TOOL": "allow" | "deny" | "allow until TIME"}}`."""

import json
import os
from collections.abc import Generator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, cast

from ...core import limits
from ...core.errors import ConflictError, DefinitionError, StoreError
from ...core.files import write_atomically
from .policy import Rule

if TYPE_CHECKING:
    from ...connectors.tool import Tool

_UNTIL = "allow until "
_SHAPE = 'write it as {"AGENT": {"TOOL": "allow"}}'


@dataclass(frozen=True)
class Entry:
    rule: Rule
    until: datetime | None = None

    def holds_at(self, now: datetime) -> bool:
        return self.until is None or now < self.until

    def __str__(self) -> str:
        return _UNTIL + self.until.isoformat(timespec="seconds") if self.until else self.rule


Rules = dict[str, dict[str, Entry]]


class Trust:
    """Reads the file at every look, so that a rule revoked during a run ends at once."""

    def __init__(self, root: Path) -> None:
        self.path = root / "trust.json"
        self._lock_file = root / ".lookout" / "trust.lock"

    def rules(self) -> Rules:
        """Raises `DefinitionError` unless all is understood: what is not may be a deny rule."""
        if not os.path.lexists(self.path):
            return {}
        try:
            with self.path.open("rb") as file:
                return _parse(file.read(limits.TRUST_BYTES + 1))
        except json.JSONDecodeError as error:
            problem = f":{error.lineno}: this is not JSON ({error.msg}); {_SHAPE}"
        except (UnicodeError, RecursionError):
            problem = f": this is not JSON; {_SHAPE}, and save it as UTF-8"
        except ValueError as error:
            problem = f": {error}"
        except OSError as error:
            problem = f": it cannot be read ({error.strerror}); make it a readable file"
        raise DefinitionError(f"{self.path}{problem}")

    def rule(self, agent: str, tool: str, now: datetime) -> Rule | None:
        entry = self.rules().get(agent.lower(), {}).get(tool.lower())
        return entry.rule if entry and entry.holds_at(now) else None

    def rule_for(self, agent: str, tool: "Tool", now: datetime) -> Rule | None:
        if any(
            self.rule(agent, name, now) == "deny" for name in tool.rule_names - {tool.grant_name}
        ):
            return "deny"
        return self.rule(agent, tool.grant_name, now)

    def remember(self, agent: str, tool: str, entry: Entry) -> None:
        with self._editing() as rules:
            rules.setdefault(agent.lower(), {})[tool.lower()] = entry

    def revoke(self, agent: str, tool: str, seen: str | None = None) -> Entry | None:
        with self._editing() as rules:
            entry = rules.get(agent.lower(), {}).pop(tool.lower(), None)
            if entry and seen not in (None, entry.rule):
                raise ConflictError(f"the rule is now to {entry.rule} `{tool}`, so it was kept")
            return entry

    def put_aside(self, agent: str, copy: Path) -> None:
        """Safe to repeat."""
        with self._editing() as rules:
            if held := rules.pop(agent.lower(), None):
                write_atomically(copy, _as_bytes({agent: held}))

    def drop_grants(self, agent: str) -> None:
        """For a name about to be taken: what an earlier holder was allowed is not handed on."""
        with self._editing() as rules:
            rules[agent.lower()] = _denials(rules.get(agent.lower(), {}))

    def carry(self, old: str, new: str) -> None:
        """Where both names have a rule for a tool, a denial wins. Safe to repeat."""
        with self._editing() as rules:
            moved = rules.pop(old.lower(), {})
            held = rules.get(new.lower(), {})
            rules[new.lower()] = moved | held | _denials(moved)

    @contextmanager
    def _editing(self) -> Generator[Rules]:
        from filelock import FileLock, Timeout

        self._lock_file.parent.mkdir(mode=0o700, exist_ok=True)
        try:
            with FileLock(self._lock_file, timeout=limits.STORE_LOCK_SECONDS):
                rules = self.rules()
                before = _as_bytes(rules)
                yield rules
                after = _as_bytes(rules)
                if len(after) > limits.TRUST_BYTES:
                    raise DefinitionError(f"{self.path} is full; revoke some of its rules")
                if after != before:
                    write_atomically(self.path.resolve(), after)
        except Timeout:
            raise StoreError(f"{self.path} is held by another Lookout process") from None


def _as_bytes(rules: Rules) -> bytes:
    written = {
        agent: {tool: str(entry) for tool, entry in held.items()}
        for agent, held in rules.items()
        if held
    }
    return (json.dumps(written, indent=2, sort_keys=True) + "\n").encode()


def _denials(held: dict[str, Entry]) -> dict[str, Entry]:
    return {tool: entry for tool, entry in held.items() if entry.rule == "deny"}


def _parse(content: bytes) -> Rules:
    if len(content) > limits.TRUST_BYTES:
        raise ValueError(f"it is larger than {limits.TRUST_BYTES:,} bytes; remove some rules")
    if not content.strip():
        raise ValueError("it is empty; restore it, or delete it if you want no rules")
    agents = _mapping(json.loads(content, object_pairs_hook=_each_key_once), "the file")
    return {
        agent: {
            tool: _entry(value, f"`{agent}` > `{tool}`")
            for tool, value in _mapping(held, f"`{agent}`").items()
        }
        for agent, held in agents.items()
    }


def _each_key_once(pairs: list[tuple[str, object]]) -> dict[str, object]:
    mapping: dict[str, object] = {}
    for written, value in pairs:
        if (key := written.strip().lower()) in mapping:
            raise ValueError(f"`{key}` appears twice; keep one")
        mapping[key] = value
    return mapping


def _mapping(value: object, what: str) -> dict[str, object]:
    if not isinstance(value, dict):
        raise ValueError(f"{what} must be an object; {_SHAPE}")
    return cast(dict[str, object], value)


def _entry(value: object, where: str) -> Entry:
    text = str(value).strip().lower()
    if text == "allow" or text == "deny":
        return Entry(text)
    if text.startswith(_UNTIL):
        with suppress(ValueError, OverflowError):
            until = datetime.fromisoformat(text.removeprefix(_UNTIL).upper())
            if until.tzinfo:
                return Entry("allow", until.astimezone(UTC))
    raise ValueError(f'{where} must be "allow", "deny" or "{_UNTIL}2030-01-31T09:00Z"')
