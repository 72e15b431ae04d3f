"""urlwatch's urls.yaml, and that of its fork webchanges: one job in each YAML document."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import YAMLError

from ...core import limits
from ...core.errors import UsageError
from .rules import having, json_path, lines_matching, step_target, xpath_as_css
from .watch import (
    CannotCarry,
    Watch,
    as_items,
    as_table,
    as_text,
    as_text_table,
    as_texts,
    check_count,
    read_list,
)

_UNDERSTOOD = {
    *("url", "navigate", "name", "kind", "enabled", "tags", "headers", "cookies"),
    *("filter", "filters", "method", "use_browser"),
    *("wait_for", "wait_for_selector", "wait_until", "useragent"),
}
_LAYOUT_FILTERS = {  # Lookout does these anyway
    *("html2text", "strip", "striplines", "beautify", "format-json", "jsontoyaml"),
    *("pretty-xml", "format-xml", "pdf2text", "pypdf", "csv2text"),
}
_NOT_TEXT = {"ocr", "hexdump"}
_WORD = re.compile(r"[\w.-]{1,40}")


def read_urlwatch(path: Path) -> list[Watch]:
    watches: list[Watch] = []
    for line, job in _jobs(path):
        watch = Watch(f"line {line}")
        try:
            _fill(watch, job)
        except CannotCarry as cause:
            watch.refusal = str(cause)
        watches.append(watch)
        check_count(len(watches))
    return watches


def _jobs(path: Path) -> Iterator[tuple[int, dict[str, object]]]:
    yaml: Any = YAML(typ="safe", pure=True)
    yaml.max_depth = limits.DEFINITION_DEPTH
    yaml.composer.warn_double_anchors = False  # the warning would quote the file
    allowance = limits.IMPORT_YAML_VALUES
    # `from None` throughout: the parser's own errors quote the file, secrets and all.
    try:
        for root in yaml.compose_all(read_list(path)):
            allowance -= _count_values(root, allowance, path)
            if job := yaml.constructor.construct_document(root):
                yield root.start_mark.line + 1, as_table(job)
    except (MaxDepthExceededError, RecursionError):
        depth = limits.DEFINITION_DEPTH
        raise UsageError(f"{path} is nested more than {depth} levels deep; flatten it") from None
    except (YAMLError, ValueError, TypeError, LookupError, AssertionError, OverflowError) as error:
        mark: Any = getattr(error, "problem_mark", None)
        where = f"{path}:{mark.line + 1}" if mark else path
        raise UsageError(
            f"{where}: this is not valid YAML; check the indentation (spaces, no tabs) "
            "and the quotes, and put `---` between jobs"
        ) from None


def _count_values(root: Any, allowance: int, path: Path) -> int:
    waiting: list[Any] = [root]
    count = 1
    while waiting:
        node = waiting.pop()
        if node.id == "scalar":
            count += len(node.value) // 100  # an alias may also repeat one long text
        else:
            inner = node.value if node.id == "sequence" else [n for p in node.value for n in p]
            waiting += inner
            count += len(inner)
        if count > allowance:
            raise UsageError(
                f"{path} holds over {limits.IMPORT_YAML_VALUES:,} values, "
                "counting what aliases repeat; shorten it"
            )
    return count


def _fill(watch: Watch, job: dict[str, object]) -> None:
    watch.url = as_text(job.get("url") or job.get("navigate"))
    watch.name = as_text(job.get("name"))
    if "command" in job:
        raise CannotCarry("it is a shell command, and an import runs and copies none")
    if not watch.url:
        raise CannotCarry("it has no `url`; a job is `url: ...`, with `---` before the next")
    if job.get("data") or as_text(job.get("method")).upper() not in ("", "GET"):
        raise CannotCarry("it sends data, and Lookout reads pages with GET only")
    watch.tags = as_texts(job.get("tags"))
    watch.paused = as_text(job.get("enabled")).lower() in ("false", "no", "off", "0")
    watch.headers = as_text_table(job.get("headers"))
    watch.cookies = as_text_table(job.get("cookies"))
    if "navigate" in job or job.get("use_browser"):
        _use_browser(watch, job)
    filters = _filters(job.get("filter") or job.get("filters"))
    as_text_from = max((n for n, (kind, _) in enumerate(filters) if kind == "html2text"), default=0)
    for position, (kind, option) in enumerate(filters):
        _apply(watch, kind, option, sees_markup=position < as_text_from)
    watch.notes += [f"{_named(key)} has no equivalent" for key in job if key not in _UNDERSTOOD]


def _use_browser(watch: Watch, job: dict[str, object]) -> None:
    watch.browser = True
    if agent := as_text(job.get("useragent")):
        watch.headers["User-Agent"] = agent
    awaited = job.get("wait_for_selector") or job.get("wait_for")
    if isinstance(awaited, str):
        try:
            watch.wait_for = step_target(awaited)
        except CannotCarry as cause:
            watch.notes.append(f"what it waited for: {cause}")
    elif awaited:
        watch.notes.append("what it waited for, which is not one selector")


def _filters(written: object) -> list[tuple[str, object]]:
    if isinstance(written, str):
        parts = (part.strip().partition(":") for part in written.split(","))
        return [(kind, option) for kind, _, option in parts if kind]
    return [
        pair
        for item in as_items(written)
        for pair in ([(item, None)] if isinstance(item, str) else as_table(item).items())
    ]


def _apply(watch: Watch, kind: str, option: object, *, sees_markup: bool) -> None:
    options = as_table(option)

    def main(key: str) -> str:
        return as_text(options.get(key) if options else option)

    match kind:
        case "css" | "xpath":
            as_css = xpath_as_css if kind == "xpath" else str
            _narrow(watch, as_css(main("path" if kind == "xpath" else "selector")))
            watch.exclude += map(as_css, as_texts(options.get("exclude")))
            lost = [key for key in ("skip", "maxitems", "sort") if options.get(key)]
            watch.notes += [f"`{key}` has no equivalent, so every match is watched" for key in lost]
        case "element-by-id" | "element-by-class" | "element-by-style":
            attribute = kind.removeprefix("element-by-")
            _narrow(watch, having(attribute, main(attribute)))
        case "element-by-tag":
            _narrow(watch, main("tag"))
        case "jq" | "jsonpath":
            _follow(watch, json_path(main("query")))
        case "pdf2text" | "pypdf" if options.get("password"):
            raise CannotCarry("its PDF has a password, and Lookout opens no encrypted file")
        case _ if kind in _NOT_TEXT:
            raise CannotCarry(f"it needs `{kind}`, and Lookout reads no images or binary data")
        case "grepi" | "re.sub" | "delete_lines_containing" if sees_markup:
            watch.notes.append(f"`{kind}` worked on the HTML source, and `ignore` sees only text")
        case "grepi" if main("re"):
            watch.ignore.append(lines_matching(main("re")))
        case "delete_lines_containing" if pattern := re.escape(main("text")) or (
            as_text(options.get("re"))
        ):
            watch.ignore.append(lines_matching(pattern))
        case "re.sub" if main("pattern") and not options.get("repl"):
            watch.ignore.append(main("pattern"))
        case _ if kind not in _LAYOUT_FILTERS:
            watch.notes.append(f"the filter {_named(kind)} has no equivalent")
        case _:
            pass


def _follow(watch: Watch, path: str) -> None:
    if watch.select and not watch.selects_data:
        raise CannotCarry("it reads JSON from inside a page, and Lookout reads a JSON document")
    if len(watch.select) > limits.PAGE_OPTION_CHARACTERS:
        raise CannotCarry("its JSON filters are too long")
    if watch.select and ("," in watch.select + path or not path.startswith(".")):
        raise CannotCarry("its JSON filters do more than follow a path")
    watch.select = json_path(f"{watch.select} | {path}") if watch.select else path
    watch.selects_data = True


def _narrow(watch: Watch, selector: str) -> None:
    """Each filter searches what the one before it kept, its outermost elements included."""
    if not selector.strip():
        raise CannotCarry("its selector is empty; YAML reads an unquoted # as a comment")
    if watch.selects_data:
        raise CannotCarry("it reads HTML from inside JSON, and `select` does one or the other")
    if len(watch.select) > limits.PAGE_OPTION_CHARACTERS:
        raise CannotCarry("its selectors are too long")
    outer, inner = f":is({watch.select})", f":is({selector})"
    watch.select = f"{outer} {inner}, {outer}{inner}" if watch.select else selector


def _named(key: str) -> str:
    return f"`{key}`" if _WORD.fullmatch(key) else "with an unknown name"
