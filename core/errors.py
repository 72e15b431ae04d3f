"""Every error that Lookout raises on purpose. Each message names the cause and, if any, the fix."""


class LookoutError(Exception):
    """The work failed."""

    exit_code = 1


class UsageError(LookoutError):
    """The call was wrong: an unknown name, a missing workspace, a bad option."""

    exit_code = 2


class DefinitionError(UsageError):
    """A file that a person wrote is wrong."""


class UnreadableError(LookoutError):
    """One source could not be read. The run goes on with the others."""


class ToolError(LookoutError):
    """A tool refused or failed. The model is told why, and the run goes on."""


class ModelError(LookoutError):
    """The model failed or ran out. A run sends the digest instead, and says why."""


class EmbeddingError(LookoutError):
    """The embedding model cannot be used. Search goes on by words."""


class RefusedTextError(EmbeddingError):
    """The embedding model failed in a way that one text may have caused."""


class MissingSecretError(LookoutError):
    """A secret is named, but is set neither in the environment nor in `.env`."""


class StoreError(LookoutError):
    """A store is locked, damaged, or from a newer release."""


class ServiceError(LookoutError):
    """The service or Prefect's server cannot be started or reached."""


class OverdueError(LookoutError):
    """A run passed its deadline, and was stopped."""


class ConflictError(LookoutError):
    """A memory or a file is no longer as an edit last saw it. Nothing was changed."""


class OwnershipError(LookoutError):
    """A memory belongs to someone whose records this writer may not change."""


class NotStartedError(ToolError):
    """A call was refused before any of it ran, so it is safe to make again."""
