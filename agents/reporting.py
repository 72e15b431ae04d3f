"""Step 4 of a run: the model's report or the digest, with all that either must also say."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..core import limits
from ..memory import proposals, steps
from ..memory.database import Database
from ..memory.document import Document, Line, Piece
from ..memory.evidence import Evidence
from ..memory.proposals import Proposal
from .reports.account import Account, counted, remark
from .reports.digest import Digest

NO_ANSWER = Document("No answer", (remark("The model gave no finding that passed the checks."),))


@dataclass(frozen=True)
class Draft:
    agent: str
    digest: Digest
    pending: Sequence[Evidence]
    account: Account | None = None
    why_digest: str = ""  # where the agent has a model
    waiting: Sequence[Proposal] = ()
    uncounted: int = 0  # unimportant changes of earlier runs that sent nothing

    @property
    def reported(self) -> Sequence[Evidence]:
        return self.account.reported if self.account else self.pending

    @property
    def unimportant(self) -> Sequence[Evidence]:
        return self.account.unimportant if self.account else ()

    def with_leftovers(self, store: Database) -> "Draft":
        with store.reading() as transaction:
            waiting, uncounted = proposals.waiting(transaction), steps.uncounted(transaction)
        return replace(self, waiting=waiting, uncounted=uncounted)

    def has_own_news(self, run: str) -> bool:
        """Beyond the evidence. A proposal is news only in the run that made it."""
        has_words = self.account and (self.account.findings or self.account.could_not)
        return bool(has_words) or any(one.run == run for one in self.waiting)

    def is_silent(self, run: str) -> bool:
        return self.account is not None and not (self.reported or self.has_own_news(run))

    def whole(self) -> Document:
        document = self.account.write(self.digest) if self.account else self.part(self.pending)
        title, lines = document.title, list(document.lines)
        if self.why_digest and not self.pending:
            title = "The brief was not worked"
        if self.waiting:
            if self.account and self.account.is_silent:
                title = f"Waiting for approval: {counted(len(self.waiting), 'change')}"
            lines += self._waiting()
        if count := self.uncounted + len(self.unimportant):
            told = f"Judged unimportant since the last report: {counted(count, 'change')}."
            lines.append(remark(told, f"lookout runs show {self.agent}"))
        return Document(title, tuple(lines) or self.digest.write([]).lines)

    def part(self, taken: Sequence[Evidence]) -> Document:
        if self.account:
            return self.account.write_part(self.digest, taken)
        document = self.digest.write(taken)
        if not self.why_digest:
            return document
        why = remark(f"This is the plain digest, because {self.why_digest.rstrip('.')}.")
        return replace(document, lines=(*document.lines, why))

    def _waiting(self) -> list[Line]:
        shown = self.waiting[-limits.DIGEST_CHANGES :]
        more = len(self.waiting) - len(shown)
        return [
            Line("heading", (Piece("Waiting for approval"),)),
            *(Line("item", (Piece(f"{one.summary} "), Piece(one.id, "code"))) for one in shown),
            remark(
                f"And {more:,} more. Decide with" if more else "Decide with", "lookout approvals"
            ),
        ]
