"""One read of one channel, from its stored cursor to messages and signals."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from ...memory.signal import Captured, Signal
from ..filling import concealer
from ..source import Context, Known, Message, Reading
from .api import Conversation, SlackApi, permalink
from .cursor import WINDOW, Cursor, moment_of, ts_of
from .errors import TOKEN, SlackError
from .rendering import Rendered, render
from .scanning import Scan, Sighting
from .source import ChannelSource

_UNFINISHED = "Slack has more than one run can read; the next run goes on from here"


async def watch_channel(source: ChannelSource, known: Known, context: Context) -> Reading:
    api = SlackApi(context)
    if not known.cursor:
        return await _read_first(source, await api.channel(source.address), api, known, context)
    cursor = Cursor.from_json(known.cursor)
    try:
        return await _read(source, cursor, api, known, context, is_first=False)
    except SlackError as error:
        if error.code != "channel_not_found":
            raise
    # It may have been deleted and made again under the same name.
    found = await api.channel(source.address)
    if found.id == cursor.channel:
        return await _read(source, Cursor.from_json(known.cursor), api, known, context, False)
    return await _read_first(source, found, api, known, context)


async def _read_first(
    source: ChannelSource, channel: Conversation, api: SlackApi, known: Known, context: Context
) -> Reading:
    identity, start = await api.identity(), source.scope.start(context.now)
    floor = _floor(start, context.now)
    where = (channel.id, channel.name, channel.private, identity.url, identity.bot)
    cursor = Cursor(*where, start=ts_of(start), floor=floor, read_to=ts_of(min(start, context.now)))
    return await _read(source, cursor, api, known, context, is_first=True)


def _floor(start: datetime, now: datetime) -> str:
    return ts_of(min(start, now - WINDOW) - timedelta(microseconds=1))  # bounds are exclusive


async def _read(
    source: ChannelSource,
    cursor: Cursor,
    api: SlackApi,
    known: Known,
    context: Context,
    is_first: bool,
) -> Reading:
    scan = Scan(api, cursor, context.now, context.fingerprint, source.captures)
    is_complete = await scan.run(thorough=is_first)
    found = sorted(scan.found, key=lambda one: one.ts)
    if found and source.captures and not is_first:
        with suppress(SlackError):  # a signal bears the channel's name, which may have changed
            channel = await api.channel(cursor.channel)
            cursor.name, cursor.private = channel.name, channel.private
    altered = [_key(cursor, one) for one in found if one.action in ("edited", "deleted")]
    old_texts: Mapping[str, str] = {}
    if altered and source.captures:
        old_texts = await asyncio.to_thread(known.load_signals, altered)
    conceal = concealer((*context.masked, TOKEN), context.secrets)
    messages, captured = await _told(source, cursor, found, old_texts, api, conceal)
    return Reading(
        "baseline" if is_first else "changed" if messages else "unchanged",
        cursor.as_json(),
        changes=messages,
        captured=captured if captured.signals or captured.deleted else None,
        unfinished=None if is_complete else _UNFINISHED,
    )


async def _told(
    source: ChannelSource,
    cursor: Cursor,
    found: Sequence[Sighting],
    old_texts: Mapping[str, str],
    api: SlackApi,
    conceal: Callable[[str], str],
) -> tuple[list[Message], Captured]:
    messages: list[Message] = []
    signals: list[Signal] = []
    for one in found:
        key = _key(cursor, one)
        link = permalink(cursor.workspace_url, cursor.channel, one.ts, one.parent)
        author, text = await render(one.message, api.name_of) if one.message else Rendered("", "")
        text = conceal(text)
        if one.action:
            said = (author, conceal(old_texts.get(key, "")), text)
            messages.append(Message(*said, one.action, link, one.fingerprint, not source.captures))
        if one.message and source.captures:
            where = (source.id, key, cursor.channel, cursor.name, cursor.private)
            signals.append(Signal(*where, author, moment_of(one.ts), one.parent, link, text))
    # At `read` too, since an earlier level may have kept what has now been taken back.
    deleted = [_key(cursor, one) for one in found if not one.message]
    return messages, Captured(signals, deleted)


def _key(cursor: Cursor, sighting: Sighting) -> str:
    return f"{cursor.channel}:{sighting.ts}"
