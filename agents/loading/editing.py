"""Changes a definition, and keeps its comments, layout, line ends and encoding."""

import fcntl
import hashlib
import json
import os
import re
from collections.abc import Generator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, cast

from pydantic import BaseModel

from ...core import limits
from ...core.errors import ConflictError, DefinitionError
from ...core.files import write_atomically
from . import fitted, load, load_text
from .problems import FatalProblem
from .reshaping import Reshaping
from .spelling import in_flow
from .syntax import parse, read_text

Keys = tuple[str | int, ...]  # from the top of the file; a number is a position in a list


class Draft:
    """A definition with changes that are not yet saved. The file must load, or be absent.

    Each change must leave a valid definition, or it raises `DefinitionError` and is not made.
    So keys that depend on each other change together, by a `put` of the mapping that holds them.
    """

    def __init__(self, path: Path, model: type[BaseModel], expected: str | None = None) -> None:
        """`expected` is the file's fingerprint when a person last saw it."""
        self.path, self._model = path, model
        self.fingerprint = fingerprint_of(path)
        _expect(path, self.fingerprint, expected)
        if path.exists():
            load(path, model)
        self._typed = read_text(path) if path.exists() else ""
        self._mended = self._text = "\n".join(parse(self._typed).lines)

    def written(self, keys: Keys = ()) -> Any:
        """A copy of what the file says there, or None. Scalars are text, with no defaults."""
        data = fitted(self._text, self._model).data
        for key in keys:
            try:
                data = data[_spelled(data, key)]
            except (LookupError, TypeError):
                return None
        return deepcopy(data)

    def put(self, keys: Keys, value: object) -> None:
        """Text, a number, a switch, a list or a mapping. Only the parts that differ are touched."""
        self._become(_with(self.written(), keys, _plain(value)), keys)

    def remove_key(self, keys: Keys) -> None:
        """A key or an item of a list, with the keys above it that are left empty."""
        if self.written(keys) is not None:
            self._become(_without(self.written(), keys), keys)

    def add_item(self, keys: Keys, item: object) -> None:
        """To the end of the list at `keys`, which is made if need be."""
        self.put(keys, [*(self.written(keys) or ()), item])

    def add_entry(self, keys: Keys, entry: str) -> None:
        """To a list of names, unless it is there in any letter case."""
        if entry.casefold() not in map(str.casefold, self.written(keys) or ()):
            self.add_item(keys, entry)

    def remove_entry(self, keys: Keys, entry: str) -> None:
        listed: list[str] = self.written(keys) or []
        kept = [one for one in listed if one.casefold() != entry.casefold()]
        if kept:
            self.put(keys, kept)
        elif listed:  # the name above it, such as a group's, means something even when empty
            self._become(_without(self.written(), keys, prunes=False), keys)

    def loaded(self) -> Any:
        """The definition as it would be once saved."""
        return load_text(self._text, self._model)

    @property
    def is_changed(self) -> bool:
        return self._text != self._mended

    def save(self, expected: str | None = None) -> None:
        """Raises `ConflictError` if the file changed since it was read, or since `expected`."""
        _expect(self.path, self.fingerprint, expected)
        if self.is_changed:
            typed = self._as_typed(self._text)
            self.fingerprint = replace_text(self.path, typed, self.fingerprint)
            self._typed, self._mended = typed, self._text

    def _become(self, data: dict[str, Any], keys: Keys) -> None:
        """The file must then load as `data` does, or nothing changes."""
        if len(in_flow(data).encode()) > limits.DEFINITION_BYTES:
            raise self._too_large()
        wanted = load_text(in_flow(data), self._model).model_dump()
        for may_spread_text in (True, False):  # not every text survives as a block of lines
            reshaping = Reshaping(self._text, may_spread_text=may_spread_text)
            # An alias has the marks of its anchor, so a splice may land anywhere.
            with suppress(FatalProblem, DefinitionError, IndexError):
                reshaping.change(self.written(), data)
                typed = self._as_typed(reshaping.text)
                if len(encoded_for(self.path, typed)) > limits.DEFINITION_BYTES:
                    break
                if load_text(typed, self._model).model_dump() == wanted:
                    self._text = reshaping.text
                    return
        else:
            raise DefinitionError(
                f"{self.path}: `{'.'.join(map(str, keys))}` cannot be changed safely as it is "
                "written, perhaps for an anchor or alias; change it by hand"
            )
        raise self._too_large()

    def _too_large(self) -> DefinitionError:
        return DefinitionError(f"{self.path}: would grow past its size limit; shorten it")

    def _as_typed(self, text: str) -> str:
        """Lines that did not change come back byte for byte, slips that parsing mends included."""
        typed = re.split(r"\r\n|\r|\n", self._typed)
        ends = re.findall(r"\r\n|\r|\n", self._typed)
        usual = ends[0] if ends else "\n"
        ends.append(usual)
        has_tabs = any(line.startswith("\t") and line.strip() for line in typed)
        old, new = self._mended.split("\n"), text.split("\n")
        lines = [(_with_tabs(line) if has_tabs else line, usual) for line in new]
        for start, new_start, size in SequenceMatcher(None, old, new).get_matching_blocks():
            for step in range(size):
                lines[new_start + step] = typed[start + step], ends[start + step]
        return "".join(line + end for line, end in lines[:-1]) + lines[-1][0]


def fingerprint_of(path: Path) -> str:
    """Differs whenever the file's bytes do. A file that is absent has one too."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "absent"


def replace_text(path: Path, text: str, expected: str | None = None) -> str:
    """Atomically, in the file's own encoding and mode. A link stays a link.

    Gives the new fingerprint. Raises `ConflictError` unless the old one is as `expected`.
    """
    path = path.resolve()
    with _locked(path.parent):
        _expect(path, fingerprint_of(path), expected)
        _write(path, text)
        return fingerprint_of(path)


def encoded_for(path: Path, text: str) -> bytes:
    """As `replace_text` would write it."""
    if not path.exists():
        return text.encode()
    with path.open("rb") as file:
        return text.encode(json.detect_encoding(file.read(4)))


def _expect(path: Path, found: str, expected: str | None) -> None:
    if expected is not None and found != expected:
        raise ConflictError(f"{path.name} was changed meanwhile, so nothing was saved; try again")


@contextmanager
def _locked(folder: Path) -> Generator[None]:
    """The folder itself, since a save replaces the file, and a lock file would end up in git."""
    folder.mkdir(parents=True, exist_ok=True)
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


def _write(path: Path, text: str) -> None:
    if not path.exists():
        return write_atomically(path, text.encode())
    if not os.access(path, os.W_OK):
        raise DefinitionError(f"{path}: is read-only; make it writable")
    mode = path.stat().st_mode & 0o777
    write_atomically(path, encoded_for(path, text), mode)
    return path.chmod(mode)  # whatever the umask


def _with_tabs(line: str) -> str:
    return re.sub(r"^(?:  )+", lambda indent: "\t" * (len(indent[0]) // 2), line)


def _plain(value: Any) -> Any:
    """Of lists and dicts alone."""
    if isinstance(value, Mapping):
        return {key: _plain(one) for key, one in cast(Mapping[str, Any], value).items()}
    if isinstance(value, list | tuple):
        return [_plain(one) for one in cast(Sequence[Any], value)]
    return value


def _spelled(data: Any, key: str | int) -> Any:
    """A name that a person chose is found in any letter case."""
    if isinstance(key, int) or not isinstance(data, dict) or key in data:
        return key
    names = cast(dict[str, Any], data)
    return next((name for name in names if name.casefold() == key.casefold()), key)


def _with(data: Any, keys: Keys, value: Any) -> Any:
    if not keys:
        return value
    if isinstance(keys[0], int):
        data[keys[0]] = _with(data[keys[0]], keys[1:], value)
        return data
    mapping = cast(dict[str, Any], data) if isinstance(data, dict) else {}
    key = _spelled(mapping, keys[0])
    return mapping | {key: _with(mapping.get(key), keys[1:], value)}


def _without(data: Any, keys: Keys, *, prunes: bool = True) -> Any:
    key = _spelled(data, keys[0])
    if len(keys) == 1 or (not _without(data[key], keys[1:], prunes=prunes) and prunes):
        del data[key]
    return data
