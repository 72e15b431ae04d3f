"""A page as an agent's definition gives it. Light to import: `status` reads every definition."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, cast

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from ...core import limits
from ...core.secrets import SecretName
from ..scope import OptionCount, OptionLength, Patterns, Scope, as_list
from ..source import Source
from .addresses import complete_url
from .headers import check_cookie_name, check_header_name, check_value

_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(-[a-z0-9]{1,8})*", re.IGNORECASE)
_PLAIN_SELECTOR = re.compile(r"[.#]?[a-zA-Z][\w-]*+(?:(?:[.#]|(?: |, ?| > )[.#]?)[a-zA-Z][\w-]*+)*")
_EMPTY_SELECTOR = 'the selector is empty; YAML reads an unquoted # as a comment, so write "#name"'


def _present(selector: object) -> object:
    if selector is None or selector == "":
        raise ValueError(_EMPTY_SELECTOR)
    return selector


def _valid_selector(selector: str) -> str:
    if _PLAIN_SELECTOR.fullmatch(selector):
        return selector  # importing the parser would take `status` a fifth longer
    import soupsieve

    try:
        soupsieve.compile(selector)
    except (
        soupsieve.SelectorSyntaxError,
        NotImplementedError,
        ValueError,
        RecursionError,
    ) as error:
        if selector.startswith(("/", "xpath")):
            cause = "it looks like XPath; write CSS, such as `main .price`"
        else:
            cause = str(error).splitlines()[0]
        raise ValueError(f"`{selector}` is not a CSS selector: {cause}") from None
    return selector


def _valid_part(part: str) -> str:
    """CSS for a web page, or a path for other formats. Only the body will tell which it is."""
    if _PLAIN_SELECTOR.fullmatch(part):
        return part
    from ..formats.paths import parse_paths

    try:
        parse_paths(part)
    except ValueError:
        if part.startswith(("$", "json:", "jq:", ".[")):
            raise
        return _valid_selector(part)
    return part


def _valid_target(target: str) -> str:
    """What a step in the browser aims at."""
    if not target.startswith("text="):
        return _valid_selector(target)
    if not target.removeprefix("text=").strip():
        raise ValueError("give the words after `text=`, such as `text=Annual`")
    return target


def _renderer(written: object) -> object:
    return written.strip().lower() if isinstance(written, str) else written


def _plain_or_secret(value: object) -> object:
    """Settles which of the two is meant, so that a mistake gets one error rather than two."""
    match value:
        case bool():
            return str(value).lower()
        case str() | int() | float():
            return str(value)
        case SecretName():
            return value
        case {"env": str(name)} if len(cast(Mapping[str, object], value)) == 1:
            return SecretName(env=name)
        case _:
            raise ValueError("write the value as text, or as `{env: NAME}` for a secret")


_Selector = Annotated[str, OptionLength, BeforeValidator(_present), AfterValidator(_valid_part)]
_Target = Annotated[str, OptionLength, BeforeValidator(_present), AfterValidator(_valid_target)]
_Values = Annotated[
    dict[str, Annotated[str | SecretName, BeforeValidator(_plain_or_secret)]], OptionCount
]


class Page(Scope):
    model_config = ConfigDict(hide_input_in_errors=True)

    url: Annotated[str, AfterValidator(complete_url)]
    key: str | None = None
    select: _Selector | None = None
    exclude: Annotated[tuple[_Selector, ...], OptionCount, BeforeValidator(as_list)] = ()
    ignore: Patterns = ()
    strict: bool = False
    render: Annotated[Literal["browser"] | None, BeforeValidator(_renderer)] = None
    click: Annotated[
        tuple[_Target, ...], Field(max_length=limits.RENDER_CLICKS), BeforeValidator(as_list)
    ] = ()
    wait_for: _Target | None = None
    locale: str | None = None
    headers: _Values = Field(default_factory=dict[str, str | SecretName])
    cookies: _Values = Field(default_factory=dict[str, str | SecretName])

    def source(self) -> Source:
        from .source import PageSource

        return PageSource(self)

    @model_validator(mode="before")
    @classmethod
    def _from_bare_url(cls, written: Any) -> Any:
        return {"url": written} if isinstance(written, str) else written

    @field_validator("select", mode="before")
    @classmethod
    def _as_one_selector(cls, written: object) -> object:
        if isinstance(written, list):
            return ", ".join(str(_present(part)) for part in cast(list[object], written))
        return _present(written)

    @field_validator("wait_for", mode="before")
    @classmethod
    def _not_left_empty(cls, written: object) -> object:
        return _present(written)

    @model_validator(mode="after")
    def _steps_have_a_browser(self) -> Self:
        if (self.click or self.wait_for) and not self.render:
            raise ValueError("`click` and `wait_for` are steps in a browser; add `render: browser`")
        return self

    @field_validator("locale")
    @classmethod
    def _as_language_tag(cls, written: str | None) -> str | None:
        if written is None:
            return None
        tag = written.strip().split(".")[0].replace("_", "-")  # de_DE.UTF-8 is de-DE
        if not _LANGUAGE_TAG.fullmatch(tag):
            raise ValueError(f"`{written}` is not a locale; write it like `de` or `en-GB`")
        language, *rest = tag.lower().split("-")
        return "-".join([language, *(p.upper() if len(p) == 2 else p.title() for p in rest)])

    @field_validator("headers", "cookies", mode="before")
    @classmethod
    def _as_names_and_values(cls, written: Any) -> Any:
        if written is None:
            return {}
        if not isinstance(written, Mapping) or "env" in written:
            raise ValueError("give each one a name: `{NAME: value}` or `{NAME: {env: SECRET}}`")
        return cast(object, written)

    @field_validator("headers")
    @classmethod
    def _valid_headers(cls, headers: _Values) -> _Values:
        for name, value in headers.items():
            check_header_name(name)
            if isinstance(value, str):
                check_value(value, f"the header {name}")
        if len({name.lower() for name in headers}) < len(headers):
            raise ValueError("a header is given twice, in different letter case; keep one")
        return headers

    @field_validator("cookies")
    @classmethod
    def _valid_cookies(cls, cookies: _Values) -> _Values:
        for name, value in cookies.items():
            check_cookie_name(name)
            if isinstance(value, str):
                check_value(value, f"the cookie {name}", is_cookie=True)
        return cookies
