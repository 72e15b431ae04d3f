"""Kills a real service again and again, amid changing pages and failing servers. Linux only.

    python benchmarks/faults.py [--kills N] [--seed S]

Exits 1 when a claim is broken, and then keeps the workspace.
"""

import argparse
import shutil
import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from lookout.agents.workspace import Workspace
from support.faults.claims import breaches
from support.faults.storm import Outcome, fault_run


def tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.items())


def describe(outcome: Outcome) -> None:
    after, kills = outcome.aftermath, outcome.kills
    busy = sum(bool(work & {"run", "delivery"}) for _, work in kills)
    during = Counter(kind for _, work in kills for kind in work)
    print(f"Kills: {tally(Counter(victim for victim, _ in kills))}")
    print(f"  {busy} of {len(kills)} with a run or a delivery under way ({tally(during)})")
    print(f"The site's answers: {tally(outcome.page_answers)}")
    print(f"The mail server's answers: {tally(outcome.mail_answers)}")
    print(f"Flow runs: {tally(outcome.flow_runs)}")
    print(f"{len(after.lasting)} lasting changes, {len(after.changes)} recorded changes")
    print(f"{len(after.reports)} reports, {len(after.mails)} mails")
    cut_short = sum(victim == "worker" and "delivery" in work for victim, work in kills)
    print(
        f"Mails that came again under the same Message-ID: {after.doubled_mails}, after"
        f" {outcome.mail_answers['lose the answer']} lost answers and {cut_short} kills of a"
        " worker that was sending"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.kills < 1:
        parser.error("--kills must be 1 or more")
    root, began = Path(mkdtemp(prefix="lookout-faults-")), time.monotonic()
    (root / "lookout.yaml").write_text("timezone: UTC\n")
    tell = partial(print, flush=True)
    tell(f"Seed {options.seed}, in {root}")
    outcome = fault_run(Workspace(root), options.kills, options.seed, tell=tell)
    describe(outcome)
    found = breaches(outcome.aftermath)
    for claim, broken in found.items():
        print(f"{claim}: {len(broken)} breaches (target 0)", *broken[:10], sep="\n  ")
    print(f"{time.monotonic() - began:.0f} s of wall time")
    if any(found.values()):
        return 1
    shutil.rmtree(root)
    return 0


if __name__ == "__main__":
    sys.exit(main())
