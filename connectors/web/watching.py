"""One read of a page: fetch it, and examine it only if its bytes or its rules are new."""

import asyncio
import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from urllib.parse import urlsplit

from ...core import limits
from ...core.errors import UnreadableError
from ...memory.snapshot import Snapshot
from ..comparison.result import Comparison
from ..isolation import Isolation, TooSlowError
from ..source import Context, Known, PutOffError, Reading
from .addresses import canonical_url
from .examining import Baseline, Extraction, examine, examine_and_pack, glance
from .fetcher import Fetched, Fetcher, Reach, Validators
from .headers import PageHeaders, reveal_headers
from .keys import spellings_of_keys
from .last_blocks import LastBlocks
from .page import Page
from .rendering.result import EMPTY_SHELL, STILL_EMPTY, Gap, Rendered


@dataclass(frozen=True)
class _Cursor:
    """What one read leaves for the next."""

    request: str = ""  # a fingerprint of the headers and cookies
    extraction: str = ""  # and one of the options that read the bytes
    language: str | None = None
    baseline_sha256: str | None = None
    validators: dict[str, str] | None = None
    downloaded_at: float = 0.0
    rendering: str | None = None  # a fingerprint of the steps in the browser
    gaps: Sequence[str] = ()  # what failed to load when the page was last believed
    hosts: Sequence[str] = ()  # and what served it
    held_since: float | None = None


class _Examiner:
    """Loads a page's history only when a child is about to be free, to keep memory flat."""

    def __init__(self) -> None:
        self.turns = asyncio.Semaphore(2 * limits.CHILDREN)

    async def aclose(self) -> None:
        pass


def headers_of(page: Page, context: Context) -> PageHeaders:
    headers = reveal_headers(page.headers, page.cookies, page.locale, context.secrets)
    # A tool may have put one of the agent's own secrets on the page.
    listed = filter(None, map(context.secrets.find, context.masked))
    in_url = spellings_of_keys(canonical_url(page.url))
    return replace(headers, secret_values=(*headers.secret_values, *listed, *in_url))


async def fetch(
    page: Page, headers: PageHeaders, validators: Validators | None, context: Context
) -> Fetched:
    if page.render:
        return Fetched((await _draw(page, headers, context)).snapshot, None)
    return await context.shared.use(Fetcher).fetch(
        canonical_url(page.url), reach=Reach.AS_WRITTEN, headers=headers, validators=validators
    )


async def watch_page(page: Page, known: Known, context: Context) -> Reading:
    headers = headers_of(page, context)
    last = _Cursor(**{f.name: known.cursor.get(f.name, f.default) for f in fields(_Cursor)})
    if not page.render:
        return await _read(page, headers, last, known, context)

    reading, gap = await _read_drawn(page, headers, last, known, context)
    if gap:  # most gaps pass at once
        reading, gap = await _read_drawn(page, headers, last, known, context)
    if gap is None:
        return reading
    from .rendering.holding import is_only_loss

    now = context.now.timestamp()
    held_since = last.held_since or now
    if now - held_since < limits.RENDER_HOLD_SECONDS and is_only_loss(reading.changes):
        raise PutOffError(
            f"the page may be only half drawn, since {gap.cause}; the next run looks again",
            {**known.cursor, "held_since": held_since},
        )
    return reading


async def _read_drawn(
    page: Page, headers: PageHeaders, last: _Cursor, known: Known, context: Context
) -> tuple[Reading, Gap | None]:
    """With the gap that casts doubt on the reading, if there is one."""
    from .rendering.holding import new_gap

    rendered = await _draw(page, headers, context)
    try:
        reading = await _read(page, headers, last, known, context, rendered.snapshot)
    except UnreadableError as error:
        cause = str(error).replace(EMPTY_SHELL, STILL_EMPTY)
        raise UnreadableError(
            f"{cause} ({rendered.gaps[0].cause})" if rendered.gaps else cause
        ) from None
    gap = None
    if reading.outcome == "changed":
        gap = new_gap(rendered.gaps, usual=last.gaps, hosts=last.hosts)
    elif reading.outcome == "baseline" and not page.wait_for:
        gap = next((one for one in rendered.gaps if one.is_outage), None)
    loaded = {"gaps": [one.cause for one in rendered.gaps], "hosts": rendered.hosts}
    return replace(reading, cursor={**reading.cursor, **loaded}), gap


async def _draw(page: Page, headers: PageHeaders, context: Context) -> Rendered:
    from .rendering.chromium import find_chromium, is_sandboxed

    setting = context.connections.browser
    program = find_chromium(setting, context.root)
    # Only now is Playwright known to be installed.
    from .rendering.browser import SharedBrowser
    from .rendering.renderer import render

    browser = context.shared.use(SharedBrowser)
    return await render(page, headers, browser, program, sandbox=is_sandboxed(setting))


async def _read(
    page: Page,
    headers: PageHeaders,
    last: _Cursor,
    known: Known,
    context: Context,
    drawn: Snapshot | None = None,
) -> Reading:
    extraction = Extraction(
        select=page.select, exclude=page.exclude, ignore=page.ignore, strict=page.strict
    )
    cursor = _Cursor(
        request=_request_fingerprint(headers),
        extraction=_fingerprint(extraction),
        language=headers.anywhere.get("accept-language"),
        baseline_sha256=last.baseline_sha256,
        downloaded_at=context.now.timestamp(),
        rendering=page.render
        and _fingerprint([urlsplit(page.url).fragment, page.click, page.wait_for]),
    )
    is_another_view = (cursor.language, cursor.rendering) != (last.language, last.rendering)
    starts_afresh = known.latest_sha256 is None or is_another_view
    new_rules = cursor.extraction != last.extraction

    validators = None if starts_afresh else _trusted_validators(last, cursor)
    fetched = Fetched(drawn, None) if drawn else await fetch(page, headers, validators, context)
    snapshot = fetched.snapshot
    if snapshot is None:
        return Reading("unchanged", known.cursor)
    cursor = replace(cursor, validators=fetched.validators and asdict(fetched.validators))

    if snapshot.sha256 == known.latest_sha256 and not starts_afresh:
        if new_rules:
            await _examine(snapshot, (), extraction, new_rules, context)
        return Reading("unchanged", asdict(cursor))

    cache, key = context.shared.use(LastBlocks), (page.url, cursor.extraction)
    old_blocks = cache.take(key, known.latest_sha256, snapshot)
    found = blocks = None
    async with context.shared.use(_Examiner).turns:
        if old_blocks and not starts_afresh:
            with suppress(TooSlowError):  # the full examination has more time, and names the cause
                isolation = context.shared.use(Isolation)
                found, blocks = await isolation.call(glance, snapshot, old_blocks, extraction)
        if found is None:
            stored = () if starts_afresh else await asyncio.to_thread(known.load_snapshots)
            earlier = _since_baseline(stored, last.baseline_sha256)
            is_whole = earlier and earlier[-1].sha256 == known.latest_sha256  # not if it is damaged
            packed = [blocks, old_blocks if is_whole else None]
            found, blocks = await _examine(
                snapshot, earlier, extraction, new_rules, context, packed
            )
    cache.keep(key, snapshot, blocks)
    if isinstance(found, Baseline):
        cursor = replace(cursor, baseline_sha256=snapshot.sha256)
        return Reading("baseline", asdict(cursor), snapshot, excerpt=found.excerpt)
    outcome = "changed" if found.verdict == "changed" else "unchanged"
    return Reading(outcome, asdict(cursor), snapshot, found.changes, found.noise)


def _trusted_validators(last: _Cursor, cursor: _Cursor) -> Validators | None:
    """They expire, since some servers say "not modified" whatever happened."""
    same_options = (last.request, last.extraction) == (cursor.request, cursor.extraction)
    fresh = 0 <= cursor.downloaded_at - last.downloaded_at < limits.VALIDATOR_SECONDS
    return Validators(**last.validators) if last.validators and same_options and fresh else None


def _since_baseline(stored: Sequence[Snapshot], baseline_sha256: str | None) -> Sequence[Snapshot]:
    """Versions in an earlier language or view would make every block look as if it churned."""
    start = next((i for i, old in enumerate(stored) if old.sha256 == baseline_sha256), 0)
    return stored[start:]


async def _examine(
    new: Snapshot,
    earlier: Sequence[Snapshot],
    extraction: Extraction,
    new_rules: bool,
    context: Context,
    packed: Sequence[bytes | None] = (),
) -> tuple[Baseline | Comparison, bytes | None]:
    isolation = context.shared.use(Isolation)
    try:
        return await isolation.call(
            examine_and_pack, new, earlier, extraction, packed, new_rules=new_rules
        )
    except TooSlowError:
        if not extraction["ignore"]:
            raise
    # If the page reads in time without its patterns, they are to blame.
    without_patterns: Extraction = {**extraction, "ignore": ()}
    await isolation.call(examine, new, earlier, without_patterns, new_rules=new_rules)
    patterns = ", ".join(f"`{pattern}`" for pattern in extraction["ignore"])
    raise UnreadableError(
        f"an `ignore` pattern takes too long on this page ({patterns:.200}); "
        "avoid a repeat inside a repeat, such as (a+)+"
    )


def _request_fingerprint(headers: PageHeaders) -> str:
    # Few bits: enough to notice a new secret, too few to confirm a guess at one.
    return _fingerprint([headers.anywhere, headers.own_origin])[:4]


def _fingerprint(options: object) -> str:
    return hashlib.sha256(json.dumps(options, sort_keys=True).encode()).hexdigest()[:16]
