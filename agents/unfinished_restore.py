"""A restore moves several parts into place. Killed between two, it leaves a mix nothing may use."""

import json
import shlex
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from ..core.errors import UsageError
from ..core.files import write_atomically

NOTE = ".lookout/restore-unfinished.json"


@dataclass(frozen=True)
class UnfinishedRestore:
    file: str
    agent: str | None

    @classmethod
    def of(cls, root: Path) -> Self | None:
        return cls(**json.loads((root / NOTE).read_bytes())) if (root / NOTE).exists() else None

    def write(self, root: Path) -> None:
        write_atomically(root / NOTE, json.dumps(asdict(self)).encode())

    def refusal(self, root: Path) -> UsageError:
        only = ["--agent", self.agent] if self.agent else []
        command = shlex.join(["lookout", "-w", str(root), "restore", self.file, *only, "--replace"])
        return UsageError(
            f"a restore into this workspace has not finished; run `{command}`. "
            "What it has put aside so far is in .lookout/removed/"
        )
