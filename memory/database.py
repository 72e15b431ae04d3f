"""One DuckDB file, attached for a short transaction at a time.

A DuckDB writer locks out every other process, readers too, and opening a file costs thirty times
more than attaching it. So each process keeps one in-memory instance, and attaches a file to it
under a file lock. Never hold a transaction across a network or model call.
"""

import json
import threading
import uuid
from collections.abc import Generator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import duckdb
import filelock

from ..core import limits
from ..core.errors import StoreError

Record = TypeVar("Record")


class Migration(NamedTuple):
    name: str
    sql: str


class Transaction:
    """Times are stored as UTC without a zone, and given back with one."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection

    def execute(self, sql: str, *parameters: object) -> None:
        self._connection.execute(sql, [_to_column(value) for value in parameters])

    def rows(self, sql: str, *parameters: object) -> list[dict[str, Any]]:
        self.execute(sql, *parameters)
        columns = [(column[0], str(column[1])) for column in self._connection.description]
        return [
            {
                name: _from_column(value, kind)
                for (name, kind), value in zip(columns, row, strict=True)
            }
            for row in self._connection.fetchall()
        ]

    def tuples(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        """Several times quicker for many rows, since times and JSON come as they are stored."""
        self.execute(sql, *parameters)
        return self._connection.fetchall()

    def records(self, kind: type[Record], sql: str, *parameters: object) -> list[Record]:
        return [kind(**row) for row in self.rows(sql, *parameters)]

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [next(iter(row.values())) for row in self.rows(sql, *parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        return next(iter(self.column(sql, *parameters)), None)

    def insert(self, table: str, records: Sequence[object]) -> None:
        """Inserts dataclasses whose fields are the table's columns."""
        if not records:
            return
        # One JSON parameter for all rows: binding values one by one is many times slower.
        rows = json.dumps([vars(record) for record in records], ensure_ascii=False, default=_plain)
        shape = json.dumps([dict.fromkeys(vars(records[0]), "VARCHAR")])
        self.execute(
            f"INSERT INTO {table} BY NAME SELECT unnest(from_json(?, '{shape}'), max_depth := 2)",
            rows,
        )


class Database:
    def __init__(self, path: Path, migrations: Sequence[Migration]) -> None:
        self.path = path
        self._migrations = migrations

    @contextmanager
    def writing(self) -> Generator[Transaction]:
        """Commits everything or nothing. Creates and migrates the file when it must."""
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._locked():
            if not self.path.exists():
                self._create()
            self._refuse_newer_with_log()
            with _attached(self.path) as transaction:
                self._migrate(transaction)
                yield transaction

    @contextmanager
    def reading(self) -> Generator[Transaction]:
        """A store that does not exist yet reads as an empty one, and is not created."""
        if not self.path.exists():
            with _attached(":memory:") as transaction:
                transaction.execute(_LEDGER)
                self._migrate(transaction)
                yield transaction
            return
        with self._locked(), _attached(self.path, read_only=True) as transaction:
            if not self._missing_migrations(transaction):
                yield transaction
                return
        with self.writing() as transaction:
            yield transaction

    @contextmanager
    def replacing(self) -> Generator[tuple[Transaction, str]]:
        """A transaction on an empty file that will replace this one, and the old one's name."""
        with (
            self._locked(),
            self._drafting() as draft,
            _attached(self.path) as old,  # for writing, so that it leaves no log behind
            _attached(draft) as new,
        ):
            yield new, old.value("SELECT current_database()")

    @contextmanager
    def held(self) -> Generator[None]:
        """Meanwhile no transaction is open, so the file and its log can be copied."""
        with self._locked():
            yield

    @contextmanager
    def _locked(self) -> Generator[None]:
        lock = filelock.FileLock(self.path.with_suffix(".lock"))
        try:
            with lock.acquire(timeout=limits.STORE_LOCK_SECONDS, poll_interval=0.004):
                yield
        except filelock.Timeout:
            raise StoreError(f"{self.path} is held by another Lookout process") from None
        except (duckdb.OperationalError, duckdb.FatalException, duckdb.InternalException) as error:
            raise StoreError(f"{self.path} cannot be used: {error}") from error
        except duckdb.Error as error:
            # A wrong checksum has no class of its own.
            if type(error) in (duckdb.Error, duckdb.SerializationException):
                raise StoreError(f"{self.path} is damaged: {error}") from error
            raise

    def _refuse_newer_with_log(self) -> None:
        # Attaching to write folds a log into the file, before its ledger can be read.
        if self.path.with_name(f"{self.path.name}.wal").exists():
            with _attached(self.path, read_only=True) as transaction:
                self._missing_migrations(transaction)

    def _create(self) -> None:
        with self._drafting() as draft, _attached(draft) as transaction:
            transaction.execute(_LEDGER)

    @contextmanager
    def _drafting(self) -> Generator[Path]:
        # Built aside, so that a kill half-way leaves no file that can never be opened.
        draft = self.path.with_suffix(".new")

        def clear() -> None:
            for leftover in draft.parent.glob(f"{draft.name}*"):
                leftover.unlink()

        clear()
        try:
            yield draft
            draft.replace(self.path)
        finally:
            clear()  # or a draft that filled the disk would keep it full

    def _missing_migrations(self, transaction: Transaction) -> list[Migration]:
        applied = set(transaction.column("SELECT name FROM migrations"))
        if applied - {migration.name for migration in self._migrations}:
            raise StoreError(f"{self.path} was written by a newer Lookout; upgrade to open it")
        return [migration for migration in self._migrations if migration.name not in applied]

    def _migrate(self, transaction: Transaction) -> None:
        for name, sql in self._missing_migrations(transaction):
            transaction.execute(sql)
            transaction.execute("INSERT INTO migrations VALUES (?, ?)", name, datetime.now(UTC))


_LEDGER = "CREATE TABLE migrations (name VARCHAR NOT NULL, applied TIMESTAMP NOT NULL)"
_instance_lock = threading.Lock()


@cache
def _instance() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(
        config={
            "threads": 1,
            "autoinstall_known_extensions": False,
            "allocator_background_threads": True,  # or it keeps what the busiest minute needed
        }
    )


@contextmanager
def _attached(path: Path | str, *, read_only: bool = False) -> Generator[Transaction]:
    alias = f"store_{uuid.uuid4().hex}"
    quoted = str(path).replace("'", "''")
    with _instance_lock:
        connection = _instance().cursor()
    with connection:
        connection.execute(f"ATTACH '{quoted}' AS {alias} (TYPE duckdb, READ_ONLY {read_only})")
        try:
            connection.execute(f"USE {alias}; BEGIN")
            yield Transaction(connection)
            connection.execute("COMMIT")
        except BaseException:
            with suppress(duckdb.TransactionException):  # a failed COMMIT has rolled back already
                connection.execute("ROLLBACK")
            raise
        finally:
            connection.execute(f"USE memory; DETACH {alias}")


def _to_column(value: object) -> object:
    if isinstance(value, datetime):
        return value.astimezone(UTC).replace(tzinfo=None)
    if isinstance(value, str):
        return value.encode(errors="replace").decode()  # DuckDB refuses a lone surrogate
    return value


def _from_column(value: Any, kind: str) -> Any:
    if isinstance(value, datetime):
        return value.replace(tzinfo=UTC)
    return json.loads(value) if kind == "JSON" and value is not None else value


def _plain(value: object) -> object:
    return str(_to_column(value)) if isinstance(value, datetime) else vars(value)
