"""What a fault run left behind, and the five claims about it. Each claim yields its breaches."""

import re
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from hashlib import sha256

import duckdb

from lookout.agents.history import store_of
from lookout.core.errors import StoreError
from lookout.flows.server.home import Home
from lookout.memory.archive import Archive, Version
from lookout.memory.evidence import Evidence

_WORD = re.compile(r"\b(?:[bdfgklmnprstvz][aeiou]){6}\b")
_LEFT_OUT = re.compile(r"\band (\d+) more\b")  # a long digest counts the changes that it omits


@dataclass
class Aftermath:
    lasting: list  # the words that the site added for good
    mails: list  # the id and text of all that the mail server kept
    unfinished: list  # runs, as Prefect shows them
    changes: list = field(default_factory=list)  # evidence
    counted: Counter = field(default_factory=Counter)  # changes that each run's checks recorded
    reports: dict = field(default_factory=dict)  # the outbox rows of each
    damage: list = field(default_factory=list)

    def read_stores(self, workspace):
        for name in workspace.agent_names():
            try:
                self._read_store(store_of(workspace, name))
            except (StoreError, duckdb.Error) as error:
                self.damage.append(f"{name}: {error}")
        try:
            with closing(sqlite3.connect(Home.inside(workspace.data_dir).database)) as prefect:
                verdict = prefect.execute("PRAGMA integrity_check").fetchone()[0]
        except sqlite3.Error as error:
            verdict = error
        self.damage += [] if verdict == "ok" else [f"prefect.db: {verdict}"]
        return self

    def _read_store(self, store):
        with store.reading() as stored:
            for table in stored.column("SHOW TABLES"):
                stored.tuples(f"FROM {table}")
            self.changes += [e for e in stored.records(Evidence, "FROM evidence") if e.is_change]
            self.counted.update(
                dict(stored.tuples("SELECT run, sum(changes) FROM checks GROUP BY 1"))
            )
            for report in stored.column("SELECT id FROM reports"):
                self.reports[report] = stored.rows("FROM outbox WHERE report = ?", report)
            running = stored.column("SELECT id FROM runs WHERE status = 'running'")
            self.unfinished += [f"run {run} in {store.folder.name}'s store" for run in running]
            versions = stored.records(Version, "FROM snapshots")
        for version in versions:
            Archive(store).load(version)

    @property
    def doubled_mails(self):
        return len(self.mails) - len(dict(self.mails))

    def mail_ids(self, report):
        rows = self.reports.get(report, [])
        return {sha256(row["id"].encode()).hexdigest()[:24] for row in rows}


def as_mail(message):
    return message["Message-ID"][1:].partition("@")[0], message.get_body("plain").get_content()


def _words(change):
    return _WORD.findall(f"{change.before} {change.after}")


def in_exactly_one_report(after):
    for run in after.counted - Counter(change.run for change in after.changes):
        yield f"run {run} counted more changes than it stored"
    steps = Counter((one.source, one.before, one.after) for one in after.changes)
    yield from (f"{step} was recorded {n} times" for step, n in steps.items() if n > 1)
    owed = defaultdict(set)
    for change in after.changes:
        if change.report not in after.reports:
            yield f"{_words(change)} is in no report"
        for mail in after.mail_ids(change.report):
            owed[mail].update(_words(change))
    for mail, text in after.mails:
        told = set(_WORD.findall(text))
        if extra := told - owed[mail]:
            yield f"mail {mail} also tells of {sorted(extra)}"
        if len(missing := owed[mail] - told) > sum(map(int, _LEFT_OUT.findall(text))):
            yield f"mail {mail} leaves out {sorted(missing)}"


def none_missed(after):
    told = {word for _, text in after.mails for word in _WORD.findall(text)}
    shortened = {mail for mail, text in after.mails if _LEFT_OUT.search(text)}
    for change in after.changes:
        if after.mail_ids(change.report) & shortened:
            told.update(_words(change))
    yield from (f"no mail tells of {word}" for word in after.lasting if word not in told)


def all_delivered(after):
    received = dict(after.mails).keys()
    for report, rows in after.reports.items():
        if not rows or after.mail_ids(report) - received:
            yield f"report {report} never reached the mail server"
        elif unsent := [row["status"] for row in rows if row["status"] != "sent"]:
            yield f"report {report} arrived, but is left as {unsent}"


CLAIMS = {
    "every recorded change is in exactly one report": in_exactly_one_report,
    "no lasting change was missed": none_missed,
    "every report was delivered": all_delivered,
    "every database opens": lambda after: after.damage,
    "no run is stuck as running": lambda after: after.unfinished,
}


def breaches(after):
    return {claim: list(check(after)) for claim, check in CLAIMS.items()}
