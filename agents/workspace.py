"""A workspace: the files that people write, and the folder where Lookout keeps what it gathers.

A command that only hands work to the service needs no definition, so those load on first use.
"""

import os
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ..core.errors import DefinitionError, StoreError, UsageError
from .moves import finish_moves
from .names import NAME_RULE, as_folder, is_valid_name
from .unfinished_restore import UnfinishedRestore

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from ..connectors.shared import Shared
    from ..connectors.source import Context
    from ..core.secrets import Secrets
    from .definition import Agent
    from .settings import Settings

DATA_FOLDER = ".lookout"


class Workspace:
    """Keeps nothing in memory, so every call sees the files as they are now."""

    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()
        self.agents_dir = self.root / "agents"
        self.env_file = self.root / ".env"

    @classmethod
    def find(cls, explicit: Path | None = None) -> Self:
        """As `locate`, for all but a restore."""
        workspace = cls.locate(explicit)
        if unfinished := UnfinishedRestore.of(workspace.root):
            raise unfinished.refusal(workspace.root)
        return workspace

    @classmethod
    def locate(cls, explicit: Path | None = None) -> Self:
        """The folder given, else LOOKOUT_WORKSPACE, else the nearest upward with a lookout.yaml."""
        if named := explicit or os.environ.get("LOOKOUT_WORKSPACE"):
            workspace = cls(Path(named))
            if _is_root(workspace.root) or workspace.agent_names():
                return workspace
            raise UsageError(
                f"{workspace.root} has no lookout.yaml; check "
                f"{'-w' if explicit else 'LOOKOUT_WORKSPACE'}, or run `lookout init` there"
            )
        here = Path.cwd()
        for folder in (here, *here.parents):
            if _is_root(folder):
                return cls(folder)
        raise UsageError(
            "there is no lookout.yaml in this folder or above it; "
            "run `lookout init`, or name a workspace with -w"
        )

    @property
    def settings_file(self) -> Path:
        return yaml_file(self.root, "lookout")

    def settings(self) -> "Settings":
        from .loading import load
        from .settings import Settings

        if not has_one_file(self.root, "lookout"):
            return Settings()
        return load(self.settings_file, Settings)

    def timezone(self) -> str:
        from .schedule import machine_timezone

        return self.settings().timezone or machine_timezone()

    def secrets(self) -> "Secrets":
        from ..core.secrets import Secrets

        return Secrets(self.env_file)

    def context(self, shared: "Shared", now: datetime, agent: str | None = None) -> "Context":
        """What sources and deliveries may use. An agent from another workspace has its own key."""
        from ..connectors.source import Context
        from .fingerprints import Fingerprinter

        key = self.root / DATA_FOLDER / "hash.key"
        if agent and (own := key.parent / "agents" / as_folder(agent) / key.name).exists():
            key = own
        fingerprint = Fingerprinter(key)
        return Context(self.secrets(), shared, now, self.settings(), fingerprint, self.root)

    def agent_names(self) -> list[str]:
        """Every agent that has a definition, right or wrong."""
        return [name for name in _folders(self.agents_dir) if self._is_defined(name)]

    def has_agent(self, name: str) -> bool:
        """Whether it is among `agent_names`, with no look at the others."""
        return _holds(self.agents_dir, name) and self._is_defined(name)

    def agent_dir(self, name: str) -> Path:
        return self.agents_dir / as_folder(name)

    def agent_file(self, name: str) -> Path:
        return yaml_file(self.agent_dir(name), "agent")

    def agent(self, name: str) -> "Agent":
        from .definition import Agent, AgentDefinition
        from .loading import load

        if not _holds(self.agents_dir, name) or not has_one_file(self.agent_dir(name), "agent"):
            raise self.unknown_agent(name)
        if not is_valid_name(name):
            raise DefinitionError(
                f"{self.agent_dir(name)}: this folder's name cannot name an agent; "
                f"{NAME_RULE} (`lookout rename` changes it)"
            )
        written = load(self.agent_file(name), AgentDefinition)
        timezone = written.timezone or self.timezone()
        return Agent(**dict(written.model_copy(update={"timezone": timezone})), name=name)

    def unknown_agent(self, name: str) -> UsageError:
        from .loading.problems import suggest

        names = self.agent_names()
        fix = suggest(name, names) if names else "make one with `lookout new NAME`"
        return UsageError(f"there is no agent `{name}`; {fix}")

    @property
    def data_dir(self) -> Path:
        folder = self.root / DATA_FOLDER
        try:
            folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise StoreError(
                f"cannot create {folder} ({error.strerror}); Lookout must be able to write there"
            ) from error
        return folder

    def agent_data_dir(self, name: str) -> Path:
        """Holds all of one agent's data. It is not created here."""
        return self._agents_data_dir() / as_folder(name)

    def agents_with_data(self) -> list[str]:
        return _folders(self._agents_data_dir())

    def known_agents(self) -> list[str]:
        """Those with a definition, or data, or both."""
        return sorted({*self.agent_names(), *self.agents_with_data()})

    def knows(self, name: str) -> bool:
        """Whether it is among `known_agents`, with no look at the others."""
        return self.has_agent(name) or _holds(self._agents_data_dir(), name)

    def run_lock(self, name: str) -> "BaseFileLock":
        """Held for a whole run, and while the agent is renamed or removed."""
        from filelock import FileLock

        folder = self.data_dir / "locks"
        folder.mkdir(exist_ok=True)
        return FileLock(folder / f"{as_folder(name)}.lock", thread_local=False)

    def _agents_data_dir(self) -> Path:
        finish_moves(self.root)
        return self.data_dir / "agents"

    def _is_defined(self, name: str) -> bool:
        return bool(_spellings(self.agent_dir(name), "agent"))


def _is_root(folder: Path) -> bool:
    return bool(_spellings(folder, "lookout") or UnfinishedRestore.of(folder))


def _folders(parent: Path) -> list[str]:
    return sorted(path.name for path in parent.glob("[!.]*") if path.is_dir())


def _holds(parent: Path, name: str) -> bool:
    """As `name in _folders(parent)`, which is slow with many agents while runs are under way."""
    try:
        if not (parent / as_folder(name)).is_dir():
            return False
    except (UsageError, OSError):  # no folder can have that name
        return False
    # A disk that ignores letter case or the form of an accent must give no agent a second name.
    is_exact = name.isascii() and not (parent / name.swapcase()).exists()
    return is_exact or name in _folders(parent)


def _spellings(folder: Path, stem: str) -> list[Path]:
    """The file under any name that people give it: .yml, a capital, or Notepad's added .txt."""
    names = {f"{stem}.yaml", f"{stem}.yml", f"{stem}.yaml.txt"}
    return sorted(path for path in folder.glob("*.[yYtT]*") if path.name.lower() in names)


def yaml_file(folder: Path, stem: str) -> Path:
    return next(iter(_spellings(folder, stem)), folder / f"{stem}.yaml")


def has_one_file(folder: Path, stem: str) -> bool:
    found = _spellings(folder, stem)
    if len(found) > 1:
        names = " and ".join(path.name for path in found)
        raise DefinitionError(f"{folder}: holds both {names}; keep only {stem}.yaml")
    return bool(found)
