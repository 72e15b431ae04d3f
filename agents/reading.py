"""Steps 1 and 2 of a run: read every source at once, then commit what was found."""

import asyncio
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from ..connectors.comparison.result import Noise
from ..connectors.isolation import Isolation, TooSlowError
from ..connectors.matching import which_match
from ..connectors.source import Context, Known, Message, PutOffError, Reading, Source
from ..core import limits
from ..core.errors import MissingSecretError, StoreError, UnreadableError
from ..memory import evidence, signals, sources
from ..memory.archive import Archive, Version, add_versions
from ..memory.database import Transaction
from ..memory.evidence import Evidence
from ..memory.runs import Check, NoiseRecord
from ..memory.sources import SourceState
from ..memory.store import AgentStore
from .definition import Agent
from .observing import Look, Observation, first_state
from .reportable import reportable, told_once

log = logging.getLogger(__name__)


async def observe_sources(
    agent: Agent,
    store: AgentStore,
    states: Mapping[str, SourceState],
    context: Context,
    run: str,
    on_check: Callable[[Check], object] = lambda _: None,
) -> list[Observation]:
    """Stores nothing. One source that fails never stops the others."""
    context = replace(context, masked=agent.secrets)

    async def observe(source: Source) -> Observation:
        state = states.get(source.id) or first_state(source)
        look = Look(source, state, run, context.now)
        known = Known(
            state.cursor,
            state.sha256,
            partial(Archive(store).recent, source.id),
            partial(_signal_texts, store),
        )
        try:
            reading = await _matching(await source.read(known, context), source, context)
        except StoreError:
            raise
        except Exception as error:
            if isinstance(error, PutOffError):
                look = replace(look, state=replace(state, cursor=error.cursor))
            next_run = next(iter(agent.next_runs(context.now, 1)), None)
            observation = look.failed(_reason(error), next_run)
        else:
            if reading.changes:  # there may be thousands, and other runs share this loop
                observation = await asyncio.to_thread(look.succeeded, reading)
            else:
                observation = look.succeeded(reading)
        on_check(observation.check)
        return observation

    observations = list(await asyncio.gather(*map(observe, agent.sources())))
    if any(one.is_message for seen in observations for one in seen.evidence):
        return await asyncio.to_thread(told_once, store, observations)
    return observations


async def _matching(reading: Reading, source: Source, context: Context) -> Reading:
    """Sets aside the changes that fit none of the scope's `match` patterns."""
    if not source.scope.match or not reading.changes:
        return reading
    texts = [f"{change.section}\n{change.before}\n{change.after}" for change in reading.changes]
    try:
        fits = await context.shared.use(Isolation).call(which_match, source.scope.match, texts)
    except TooSlowError:
        raise UnreadableError(
            "a `match` pattern takes too long; avoid a repeat inside a repeat, such as (a+)+"
        ) from None
    judged = list(zip(reading.changes, fits, strict=True))
    # Noise is stored, and a message is kept only as a signal.
    others = [one for one, fit in judged if not fit and not isinstance(one, Message)]
    noise = [*reading.noise, *(Noise(one, "fits no `match` pattern") for one in others)]
    return replace(reading, changes=[one for one, fit in judged if fit], noise=noise)


def _signal_texts(store: AgentStore, keys: Sequence[str]) -> dict[str, str]:
    with store.reading() as transaction:
        return signals.texts(transaction, keys)


def _reason(error: Exception) -> str:
    if isinstance(error, UnreadableError | MissingSecretError):
        return str(error)
    # The message of an error that nobody foresaw may hold a secret, so only its type is stored.
    log.error("reading a source failed unexpectedly", exc_info=error)
    return f"Lookout itself failed on this source ({type(error).__name__})"


def commit(
    agent: Agent,
    store: AgentStore,
    observations: Sequence[Observation],
    now: datetime,
    *,
    reports_anyway: bool,
    if_quiet: Callable[[Transaction], None] = lambda _: None,
) -> list[Evidence]:
    """Stores snapshots, cursors and evidence together. Returns what a report would hold.

    `if_quiet` joins the transaction when there will be no report.
    """
    archive = Archive(store)
    versions: list[Version] = []
    for seen in observations:
        if snapshot := seen.snapshot:
            archive.keep(snapshot)
            check = seen.check
            stored = (snapshot.sha256, snapshot.content_type, snapshot.final_url)
            mattered = check.outcome != "unchanged"
            versions.append(Version(check.source, check.run, check.checked, *stored, mattered))
    same_text = [s.check.source for s in observations if not (s.check.changes or s.noise)]
    with store.writing() as transaction:
        sources.save(transaction, [seen.state for seen in observations])
        transaction.insert("checks", [seen.check for seen in observations])
        transaction.insert("noise", [record for seen in observations for record in noise_in(seen)])
        evidence.add(transaction, [one for seen in observations for one in seen.evidence])
        evidence.expire_context(transaction, now - timedelta(days=limits.CONTEXT_DAYS))
        for seen in observations:
            if seen.captured:
                signals.apply(transaction, seen.captured)
        unneeded = add_versions(transaction, versions, same_text)
        is_due = reports_anyway or evidence.any_triggers(transaction)
        pending = _pending(transaction, agent) if is_due else []
        if not reports_anyway and not any(one.triggers for one in pending):
            pending = []
            if_quiet(transaction)
    archive.discard(unneeded)
    return pending


def _pending(transaction: Transaction, agent: Agent) -> list[Evidence]:
    waiting = evidence.pending(transaction)
    allowed = reportable(agent, sources.load(transaction), waiting)
    if barred := {one.id for one in waiting} - {one.id for one in allowed}:
        evidence.set_aside(transaction, sorted(barred))
    return allowed


def noise_in(seen: Observation) -> list[NoiseRecord]:
    run, source = seen.check.run, seen.check.source
    return [
        NoiseRecord(
            run, source, one.change.section, one.change.before, one.change.after, one.reason
        )
        for one in seen.noise
    ]
