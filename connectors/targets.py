"""Where reports go: a target as people write it, and its destinations, one for each recipient."""

import hashlib
import re
from pathlib import PurePath
from typing import Annotated, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from ..core import limits
from ..core.definition import Definition
from ..core.secrets import SecretName
from .mail_connection import split_mailbox
from .web.addresses import complete_url

DestinationKind = Literal["slack", "slack_webhook", "email", "webhook", "folder"]
_KINDS: tuple[DestinationKind, ...] = get_args(DestinationKind)

_CHANNEL_ID = re.compile(r"[CGD](?=[A-Z]*\d)[A-Z\d]{6,20}")
_CHANNEL_NAME = re.compile(r"(?!xox[a-z]-)[\w.-]{1,80}")
_MAILBOX = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){0,8}")
_RECIPIENT = re.compile(r'(?:"[^"]*"|[^,;])+')
_WITH_NAME = re.compile(r"[^<>@\r\n]*<([^<>]*)>")


class Destination(Definition):
    """Only `key` and `name` are ever stored or shown: the address may be a webhook's URL."""

    model_config = ConfigDict(defer_build=True)  # keeps commands quick to start

    kind: DestinationKind
    address: str | SecretName = Field(repr=False)

    @property
    def key(self) -> str:
        address = self.address if isinstance(self.address, str) else f"${self.address.env}"
        spelling = address.casefold() if self.kind == "email" else address
        return hashlib.sha256(f"{self.kind} {spelling}".encode()).hexdigest()[:16]

    @property
    def name(self) -> str:
        if isinstance(self.address, SecretName):
            return f"{self.kind} ${self.address.env}"
        if self.kind in ("webhook", "slack_webhook"):
            return f"{self.kind} {self.key[:6]}"
        return f"{self.kind} {self.address}"


def _channel(written: str) -> str:
    text = written.strip()
    if _CHANNEL_ID.fullmatch(text):
        return text
    if not _CHANNEL_NAME.fullmatch(name := text.removeprefix("#").lower()):
        raise ValueError(
            '`slack` takes one channel, as in "#product" or C0123456789; '
            "a webhook's URL goes under `slack_webhook`"
        )
    return f"#{name}"


def _webhook(written: str | SecretName, key: ValidationInfo) -> str | SecretName:
    if isinstance(written, SecretName):
        return written
    try:
        if "://" in written:
            return complete_url(written)
    except ValueError:
        pass
    raise ValueError(
        f"`{key.field_name}` takes one http(s) URL with no user name in it; "
        "best put the URL in .env, and write `{env: NAME}` here"
    )


def _mailboxes(written: str) -> str:
    """One entry, which may be a list pasted from a mail program, as bare addresses."""
    parts = filter(None, (part.strip() for part in _RECIPIENT.findall(written)))
    bare = [named[1] if (named := _WITH_NAME.fullmatch(part)) else part for part in parts]
    bare = [address.removeprefix("mailto:") for address in bare]
    if not bare or not all(map(_MAILBOX.fullmatch, bare)):
        raise ValueError("this is not a mail address; write it like team@example.com")
    for address in bare:
        split_mailbox(address)  # refuses what could not be sent to
    return " ".join(bare)


def _folder(written: str) -> str:
    if not written.strip() or not written.isprintable():
        raise ValueError("`folder` takes a path on one line, as in `reports`")
    return str(PurePath(written.strip()))


Text = Annotated[str, Field(max_length=limits.PAGE_OPTION_CHARACTERS)]
Webhook = Annotated[str | SecretName, AfterValidator(_webhook)]


class Target(Definition):
    model_config = ConfigDict(defer_build=True)

    slack: Annotated[Text, AfterValidator(_channel)] | None = None
    slack_webhook: Webhook | None = Field(default=None, repr=False)
    email: tuple[Annotated[Text, AfterValidator(_mailboxes)], ...] = ()
    webhook: Webhook | None = Field(default=None, repr=False)
    folder: Annotated[Text, AfterValidator(_folder)] | None = None
    only: tuple[Text, ...] = ()  # kinds and source labels; empty: everything
    schedule: str | None = None  # None: each report at once

    def destinations(self) -> list[Destination]:
        if self.email:
            addresses = " ".join(self.email).split()
            found = [Destination(kind="email", address=address) for address in addresses]
            return list({destination.key: destination for destination in found}.values())
        return [Destination(kind=kind, address=getattr(self, kind)) for kind in self._kinds()]

    def _kinds(self) -> list[DestinationKind]:
        return [kind for kind in _KINDS if getattr(self, kind)]

    @field_validator("only")
    @classmethod
    def _names_something(cls, only: tuple[str, ...]) -> tuple[str, ...]:
        if not only:
            raise ValueError("`only` lists nothing; name kinds or source labels, or remove the key")
        return tuple(" ".join(word.split()) for word in only)

    @model_validator(mode="after")
    def _goes_to_one_place(self) -> Self:
        kinds = self._kinds()
        if not kinds:
            choices = ", ".join(f"`{kind}`" for kind in _KINDS)
            raise ValueError(f"this target names no place; give it one of {choices}")
        if len(kinds) > 1:
            raise ValueError(
                f"this target has both `{kinds[0]}` and `{kinds[1]}`; start each with its own `- `"
            )
        if len(self.destinations()) > limits.RECIPIENTS_PER_TARGET:
            raise ValueError(
                f"a target has at most {limits.RECIPIENTS_PER_TARGET} recipients; "
                "send to a mailing list"
            )
        return self
