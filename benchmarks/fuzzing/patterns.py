"""Every regular expression in the source, called as its module calls it, on long runs."""

import ast
import re
from importlib import import_module
from itertools import product

from .inputs import Stretch
from .targets import ROOT

_FOLDERS = ("app", "flows", "agents", "connectors", "memory", "core")
_FUNCTIONS = {"compile", "match", "fullmatch", "search", "sub", "split", "findall", "finditer"}
_RUNS = (*" \t\na1A", "a ", "1 ", "1.", "1,", "a-", "a.")


def patterns():
    """Gives a name, a function of one text, and the stretches to try."""
    for path in sorted(path for folder in _FOLDERS for path in (ROOT / folder).rglob("*.py")):
        code = path.read_text()
        if "\nimport re\n" not in code:
            continue
        name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        found = {}
        for key, value in vars(import_module(f"lookout.{name}")).items():
            if isinstance(value, re.Pattern) and isinstance(value.pattern, str):
                calls = set(re.findall(rf"\b{key}\.(\w+)", code)) - {"pattern"}
                found[value.pattern] = f"{name}.{key}", _call(value, calls)
        for line, function, written in _written_out(code):
            if written not in found:
                found[written] = f"{name}:{line}", _call(re.compile(written), {function})
        yield from ((*one, _stretches(written)) for written, one in found.items())


def _written_out(code):
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Call(
                ast.Attribute(ast.Name("re"), function), [ast.Constant(str() as written), *_]
            ) if function in _FUNCTIONS:
                yield node.lineno, function, written


def _call(pattern, calls):
    if calls and calls <= {"match", "fullmatch"}:
        return pattern.fullmatch if "fullmatch" in calls else pattern.match
    return pattern.findall


def _stretches(pattern):
    signs = sorted(set(re.findall(r"[^\w\s]", pattern[:400])))
    words = re.findall(r"(?<!\\)[a-z<]{2,}", pattern)[:3]
    runs = [("", piece) for piece in (*_RUNS, *signs, *words, *(f"{sign}a" for sign in signs))]
    runs += product(("a", "1", *signs, *words), " a")
    return [Stretch(start, piece, "\x01") for start, piece in runs]
