"""Reads a YAML file that a person wrote into a model, or says what is wrong, where, and the fix."""

from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from ...core import limits
from ...core.errors import DefinitionError
from .fitting import Fitting
from .problems import FatalProblem, Problem
from .syntax import parse, read_text
from .validation import explain

Model = TypeVar("Model", bound=BaseModel)


def load(path: Path, model: type[Model]) -> Model:
    """Raises `DefinitionError`, with one `file:line: cause; fix` for each problem."""
    try:
        text = read_text(path)
    except FatalProblem as fatal:
        raise _error(path, [fatal.problem]) from None
    return load_text(text, model, path)


def load_text(text: str, model: type[Model], path: Path | None = None) -> Model:
    """The same for text at hand. Without a `path`, errors name no file and no line."""
    # `from None` throughout: the libraries' own errors quote the file, secrets and all.
    try:
        fitting = fitted(text, model)
    except FatalProblem as fatal:
        raise _error(path, [fatal.problem]) from None
    try:
        loaded = model.model_validate(deepcopy(fitting.data))
    except ValidationError as error:
        raise _error(path, fitting.problems + explain(error, fitting)) from None
    if fitting.problems:
        raise _error(path, fitting.problems)
    return loaded


@lru_cache(maxsize=32)
def fitted(text: str, model: type[BaseModel]) -> Fitting:
    """A run asks for lookout.yaml several times, and parsing is nearly all of the cost."""
    return Fitting(parse(text), model)


def _error(path: Path | None, problems: list[Problem]) -> DefinitionError:
    ordered = sorted(dict.fromkeys(problems), key=lambda problem: problem.line)
    shown = ordered[: limits.PROBLEMS_SHOWN]
    lines = [f"{path}:{line}: {message}" if path else message for line, message in shown]
    if more := len(ordered) - len(lines):
        lines.append(f"and {more} more")
    return DefinitionError("\n".join(lines))
