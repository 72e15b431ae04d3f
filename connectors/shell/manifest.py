"""A skill's TOOLS.json. A tool that is wrong is left out with a warning, and stops no other."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, cast

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from ...core import limits

FILE = "TOOLS.json"
BUILT_IN = re.compile(
    r"""complete_task | (skill|mcp|shell|host)_.* | web_(search|fetch) | page_read
    | knowledge_(search|read|list|grep|edit|create|manage) | (insights|goals)_list
    | slack_(channels|history|thread) | signals_search | notion_(read|search) | history_query
    | doc_(read|edit) | brain_(search|read|save|update|remove)""",
    re.VERBOSE | re.IGNORECASE,
)
_KEYS = "`name`, `description`, `risk`, `script` and `inputs`"


class Declared(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)

    name: str
    description: str = Field(min_length=1, max_length=2000)
    risk: Literal["low", "medium", "high"]
    script: str  # from the skill's folder
    inputs: dict[str, Any] = {"type": "object", "properties": {}}

    @field_validator("name")
    @classmethod
    def _is_free(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,63}", name):
            raise ValueError("use up to 64 letters, digits, _ and -, and start with a letter")
        if BUILT_IN.fullmatch(name):
            raise ValueError("it is kept for Lookout's own tools; choose another")
        return name

    @field_validator("risk", mode="before")
    @classmethod
    def _in_any_case(cls, risk: object) -> str:
        return str(risk).strip().lower()

    @field_validator("script")
    @classmethod
    def _is_in_tools(cls, script: str) -> str:
        script = "tools/" + script.replace("\\", "/").removeprefix("./").removeprefix("tools/")
        if not re.fullmatch(r"tools(/\w[\w .-]*)+\.py", script):
            raise ValueError("name a Python file in the skill's tools/, as in tools/count.py")
        return script

    @field_validator("inputs")
    @classmethod
    def _is_a_schema(cls, schema: dict[str, Any]) -> dict[str, Any]:
        from jsonschema import Draft202012Validator, SchemaError

        if schema and schema.get("type") != "object":
            raise ValueError('write a JSON Schema: {"type": "object", "properties": {...}}')
        # A validator would fetch what a reference names.
        if re.search(r'(?<!\\)"\$(ref|dynamicRef|recursiveRef)":', json.dumps(schema)):
            raise ValueError("references are not followed; write the schema out in place")
        try:
            Draft202012Validator.check_schema(schema)
        except SchemaError as error:
            raise ValueError(f"{error.message[:200]}, at {error.json_path}") from None
        return {"type": "object", "properties": {}, **schema}


@dataclass(frozen=True)
class Manifest:
    tools: tuple[Declared, ...] = ()
    warnings: tuple[str, ...] = ()


def read_manifest(folder: Path) -> Manifest:
    """Empty if the skill has none."""
    files = sorted(path for path in folder.glob("[tT]*") if path.name.lower() == FILE.lower())
    if not files:
        return Manifest()
    try:
        entries = _entries(files[0])
    except (OSError, ValueError) as error:
        return Manifest(warnings=(f"{FILE} gives no tools: {error}",))
    tools: dict[str, Declared] = {}
    warnings: list[str] = []
    for number, entry in enumerate(entries, 1):
        try:
            tool = Declared.model_validate(entry)
            script = folder.resolve() / tool.script
            if not script.is_file() or script.resolve() != script:
                raise ValueError(f"{tool.script} is missing, or is a link; put the script there")
            if tools.setdefault(tool.name, tool) is not tool:
                raise ValueError(f"an earlier tool is named {tool.name}; rename one")
        except (OSError, ValueError) as error:
            warnings.append(f"{FILE}: tool {number} is left out: {_explained(error)}")
    return Manifest(tuple(tools.values()), tuple(warnings))


def _entries(file: Path) -> list[object]:
    if file.is_symlink() or not file.is_file():
        raise ValueError("it is not an ordinary file; put the manifest itself there")
    if file.stat().st_size > limits.SKILL_MANIFEST_BYTES:
        raise ValueError(f"it is over {limits.SKILL_MANIFEST_BYTES // 1024} KB; split the skill")
    if not (content := file.read_bytes()).strip():
        raise ValueError("it is empty; declare a tool, or delete the file")
    too_deep = ValueError(f"it is nested over {limits.SKILL_MANIFEST_DEPTH} levels; flatten it")
    try:
        written = json.loads(content, object_pairs_hook=_each_key_once)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"line {error.lineno} is not JSON ({error.msg}); "
            "use straight double quotes, and no comment, code fence or comma after a last entry"
        ) from None
    except UnicodeDecodeError:
        raise ValueError("it is not Unicode text; save it as UTF-8") from None
    except RecursionError:
        raise too_deep from None
    if _is_deeper(written, limits.SKILL_MANIFEST_DEPTH):
        raise too_deep
    entries = cast(dict[str, Any], written).get("tools") if isinstance(written, dict) else written
    if not isinstance(entries, list):
        raise ValueError('it has no list of tools; write {"tools": [{"name": ...}]}')
    if len(entries := cast(list[object], entries)) > limits.SKILL_MANIFEST_TOOLS:
        raise ValueError(f"it has over {limits.SKILL_MANIFEST_TOOLS} tools; split the skill")
    return entries


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Else a reader could see one `script` or `risk`, and Lookout use another."""
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f"one object has the key {key!r} twice; remove one")
    return dict(pairs)


def _is_deeper(value: object, levels: int) -> bool:
    if isinstance(value, dict):
        value = list(cast(dict[str, object], value).values())
    return isinstance(value, list) and (
        levels == 0 or any(_is_deeper(one, levels - 1) for one in cast(list[object], value))
    )


def _explained(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    wordings = {"missing": "it is missing; add it", "extra_forbidden": f"the keys are {_KEYS}"}
    return "; ".join(
        f"`{one['loc'][0]}`: {wordings.get(one['type'], one['msg'].removeprefix('Value error, '))}"
        if one["loc"]
        else f"write an object with {_KEYS}"
        for one in error.errors()[: limits.PROBLEMS_SHOWN]
    )
