"""Which folder serves each queue and holds each history, kept in Prefect's variables."""

import asyncio
import hashlib
import socket
import uuid
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, cast

from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.actions import VariableCreate, VariableUpdate
from prefect.client.schemas.filters import VariableFilter, VariableFilterName
from prefect.exceptions import ObjectAlreadyExists, ObjectNotFound

from ..agents.holding import (
    MARK,
    Mark,
    Notes,
    NotHeldError,
    data_of,
    ensure_store,
    folder_id,
    has_store,
    read_mark,
    refuse_other_queue,
)
from ..agents.outboxes import owners_with
from ..agents.routing import Owner
from ..agents.workspace import Workspace
from ..core.errors import StoreError
from .finding import find

_PREFIX = "lookout_holder_"


@dataclass(frozen=True)
class Holder:
    of: str
    folder: str
    place: str  # for people
    queue: str
    history: str = ""  # a queue has none


def _key(subject: Owner | str) -> str:
    """A variable's name allows fewer characters than an agent's."""
    if isinstance(subject, str):
        return f"{_PREFIX}queue_{subject}"
    return f"{_PREFIX}{subject.kind}_{hashlib.sha256(subject.name.encode()).hexdigest()[:24]}"


def _as_holder(value: Any) -> Holder:
    """One that was edited into nonsense matches no folder, so a person has to decide."""
    written = cast(dict[str, Any], value) if isinstance(value, dict) else {}
    return Holder(*(str(written.get(field.name, "unknown")) for field in fields(Holder)))


def may_take(mark: Mark | None, holder: Holder | None, folder: str, queue: str) -> bool:
    """Whether `folder`, which serves `queue` and has this mark, may go on with the history."""
    if mark is None or holder is None:
        return holder is None and (mark is None or mark.standing != "left")
    if mark.standing == "chosen":
        return True
    if mark.standing == "restored":  # from the holder's own backup, or onto the holder
        return holder.folder in (mark.folder, folder)
    # Besides the holder itself, a copy of it that has taken over its queue.
    is_same_data = mark.history == holder.history and holder.folder in (mark.folder, folder)
    is_heir = holder.folder == folder or holder.queue == queue
    return mark.standing == "held" and is_same_data and is_heir


class Holders:
    def __init__(
        self, client: PrefectClient, workspace: Workspace, queue: str, *, is_shared: bool = True
    ) -> None:
        """A database that is not shared lies in this folder, and so can name no other holder."""
        self._is_shared = is_shared
        self._client = client
        self._workspace = workspace
        self.queue = queue
        self._folder = folder_id(workspace)
        self._place = f"{socket.gethostname()}:{workspace.root}"
        self._known: dict[str, Holder] = {}
        self._turns = defaultdict[Owner, asyncio.Lock](asyncio.Lock)
        self._released = Notes(workspace, "released")
        self._refused = Notes(workspace, "refused")

    async def serve_queue(self, *, take_over: bool = False) -> None:
        """Two folders on one queue would delete each other's deployments and split its runs."""
        holder = await self._read(self.queue)
        if holder and holder.folder == self._folder:
            return
        if holder and self._is_shared and not take_over:
            raise NotHeldError(
                f"the queue `{self.queue}` is served from another data folder, at {holder.place}. "
                "Choose another queue; or, if that folder is gone, was wiped or is to be replaced, "
                "start `lookout worker` or `lookout up` here once with --take-over"
            )
        if not await self._write(self.queue, "", replacing=holder is not None):
            await self.serve_queue(take_over=take_over)

    async def require(self, owner: Owner, *, asking: bool = True) -> None:
        """Raises unless this folder holds the owner's history, or may now begin to.

        Without `asking`, a holder that is already known as one makes no request.
        """
        mark = await asyncio.to_thread(self._local_mark, owner)
        if asking or not self._is_held(mark, self._known.get(_key(owner))):
            async with self._turns[owner]:
                await self._release(owner)
                while not await self._hold_or_refuse(owner):
                    pass  # another folder was quicker, and is now the one to ask about
        self._refused.drop(owner)

    async def is_elsewhere(self, owner: Owner) -> bool:
        holder, mark = await self._look(owner)
        return not self._may_take(owner, mark, holder)

    async def reconcile(self, served: Collection[Owner]) -> None:
        """Learn of moves, and tell of this folder's data, also to a server that is new to it."""
        for owner in list(self._released):
            async with self._turns[owner]:
                await self._release(owner)
        await self._read_all()
        for owner, file in (await asyncio.to_thread(owners_with, self._workspace, MARK)).items():
            with suppress(StoreError, OSError):  # its runs will tell, and the others go on
                if not self._is_held(read_mark(file.parent), self._known.get(_key(owner))):
                    async with self._turns[owner]:
                        await self._review(owner, is_served=owner in served)
        for owner in set(self._refused) - set(served):
            self._refused.drop(owner)

    async def _hold_or_refuse(self, owner: Owner) -> bool:
        holder, mark = await self._look(owner)
        if self._is_held(mark, holder):
            return True
        if not self._may_take(owner, mark, holder):
            self._note_if_left(owner, mark, holder)
            self._refused.write(owner, refusal := self._refusal(owner, holder))
            raise NotHeldError(refusal)
        await self.serve_queue()
        return await self._take(owner, mark, holder)

    async def _review(self, owner: Owner, *, is_served: bool) -> None:
        holder, mark = await self._look(owner)
        if mark is None:
            return
        is_untold = holder is None and mark == Mark(mark.history, self._folder)
        if not self._may_take(owner, mark, holder):
            self._note_if_left(owner, mark, holder)
        elif (is_served or is_untold) and await self._take(owner, mark, holder):
            self._refused.drop(owner)

    async def _look(self, owner: Owner) -> tuple[Holder | None, Mark | None]:
        return await self._read(owner), read_mark(data_of(self._workspace, owner))

    def _local_mark(self, owner: Owner) -> Mark | None:
        refuse_other_queue(self._workspace, owner, self.queue)
        return read_mark(data_of(self._workspace, owner))

    def _may_take(self, owner: Owner, mark: Mark | None, holder: Holder | None) -> bool:
        if self._is_shared:
            return may_take(mark, holder, self._folder, self.queue)
        if mark:
            return mark.standing != "left"
        return holder is None or has_store(data_of(self._workspace, owner))

    def _is_here(self, holder: Holder) -> bool:
        return holder.folder == self._folder or not self._is_shared

    def _is_held(self, mark: Mark | None, holder: Holder | None) -> bool:
        if holder is None or (holder.folder, holder.queue) != (self._folder, self.queue):
            return False
        return mark == Mark(holder.history, self._folder)

    def _note_if_left(self, owner: Owner, mark: Mark | None, holder: Holder | None) -> None:
        """So that the old copy stays still even if the server loses its record."""
        if mark and holder and mark.standing == "held" and mark.history == holder.history:
            replace(mark, standing="left").write(data_of(self._workspace, owner))

    async def _take(self, owner: Owner, mark: Mark | None, holder: Holder | None) -> bool:
        """False if another was quicker. After a kill at any point, `may_take` still allows it."""
        data = data_of(self._workspace, owner)
        taken = Mark(mark.history if mark else uuid.uuid4().hex, self._folder)
        await asyncio.to_thread(ensure_store, data)
        if mark is None:
            taken.write(data)
        if not await self._write(owner, taken.history, replacing=holder is not None):
            return False
        if mark not in (None, taken):
            taken.write(data)
        return True

    async def _release(self, owner: Owner) -> None:
        """After `remove` or `rename`, the name is free for a new agent."""
        if self._released.read(owner) is not None:
            if (holder := await self._read(owner)) and self._is_here(holder):
                with suppress(ObjectNotFound):
                    await self._client.delete_variable_by_name(_key(owner))
                self._known.pop(_key(owner), None)
            self._released.drop(owner)

    async def _read(self, subject: Owner | str) -> Holder | None:
        if variable := await self._client.read_variable_by_name(key := _key(subject)):
            self._known[key] = _as_holder(variable.value)
        else:
            self._known.pop(key, None)
        return self._known.get(key)

    async def _read_all(self) -> None:
        ours = VariableFilter(name=VariableFilterName(like_=_PREFIX))
        found = await find(self._client, "/variables/filter", variables=ours)
        self._known = {one["name"]: _as_holder(one["value"]) for one in found}

    async def _write(self, subject: Owner | str, history: str, *, replacing: bool) -> bool:
        holder = Holder(str(subject), self._folder, self._place, self.queue, history)
        key, value = _key(subject), asdict(holder)
        try:
            if replacing:
                await self._client.update_variable(VariableUpdate(name=key, value=value))
            else:
                await self._client.create_variable(VariableCreate(name=key, value=value))
        except ObjectAlreadyExists:
            return False
        self._known[key] = holder
        return True

    def _refusal(self, owner: Owner, holder: Holder | None) -> str:
        has_copy = has_store(data_of(self._workspace, owner))
        hold = f"lookout hold {'--group ' * (owner.kind == 'group')}{owner.name}"
        keep = f"`{hold}` goes on from what is here, and " if has_copy else ""
        if holder and self._is_here(holder):
            what = "is not as it was left" if has_copy else "is gone"
            cause = f"the history of `{owner}` in this folder {what}. Use `lookout restore`"
        else:
            where = f"at {holder.place}, on the queue `{holder.queue}`" if holder else "elsewhere"
            here = "has only an old or unrelated copy" if has_copy else "does not have it"
            backup = f"lookout backup{f' --agent {owner.name}' * (owner.kind == 'agent')}"
            cause = (
                f"the history of `{owner}` was last held {where}, and this folder {here}. "
                f"Put its `queue` back, or use `{backup}` there and `lookout restore` here"
            )
        return f"{cause}. If it is lost, {keep}`{hold} --afresh` starts a new one"
