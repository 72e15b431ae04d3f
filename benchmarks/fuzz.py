"""Fuzzes Lookout's own parsers: `python benchmarks/fuzz.py [--seconds N] [--seed N] [TARGET...]`.

The CPU seconds are shared among the targets. One seed always gives the same inputs in the same
order. A finding is an exception that is not Lookout's own, a hang, running out of memory, or time
that grows faster than the input; its input is saved, and the exit code is 1. The target is none.

`patterns`, which runs only when named, tries each regular expression alone on long runs. What it
prints are leads: the caller may pass only short text.
"""

import argparse
import contextlib
import gc
import logging
import resource
import signal
import sys
import time
import traceback
import warnings
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory, mkdtemp

from fuzzing.inputs import Stretch, inputs, texts_in
from fuzzing.patterns import patterns
from fuzzing.targets import ROOT, targets

from lookout.core.errors import LookoutError

HANG_SECONDS = 2
MEMORY_BYTES = 3 << 30
FIRST_LENGTH, STEP = 2000, 4
SUSPECT_SECONDS = 0.004  # added by the first length; below this, no longer input is tried
TOO_STEEP = 9  # for STEP times the input: linear time gives 4, and quadratic 16
CLEAR_SECONDS = 0.15  # a ratio of shorter times is noise


class Overdue(BaseException):
    """No parser's `except Exception` may swallow it."""


def overdue(*_):
    raise Overdue


def timed(read, text, seconds=HANG_SECONDS):
    started = time.thread_time()
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        with contextlib.suppress(LookoutError):
            read(text)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return time.thread_time() - started


def place_of(error):
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.name != "overdue"]
    own = [f for f in frames if f.filename.startswith(str(ROOT)) and "/.venv/" not in f.filename]
    return f"{Path(own[-1].filename).relative_to(ROOT)}:{own[-1].lineno}"


def growth_of(read, stretch, longest, usual=0.0, suspect=SUSPECT_SECONDS):
    """Says how time grows, if too fast. `usual` is the time for a short input."""
    length = min(FIRST_LENGTH, longest // STEP)
    before = timed(read, stretch.of_length(length)) - usual
    while before > suspect and before < CLEAR_SECONDS and length * STEP <= longest:
        length *= STEP
        text = stretch.of_length(length)
        after = timed(read, text) - usual
        if after > CLEAR_SECONDS and after > before * TOO_STEEP:
            # The shorter input may have been refused early, so the next smaller one must agree.
            if after < 3 * (timed(read, stretch.of_length(length // 2)) - usual):
                return None
            try:
                timed(read, text, after / 2)
            except Overdue as error:
                return f"steep at {place_of(error)}", f"{after:.2f} s for {length:,} characters"
        if after < before * (STEP + 1):
            return None
        before = after
    return None


def fuzz(name, target, seconds, seed):
    """Gives the number of inputs, and the first input for each finding."""
    random, findings, count = Random(f"{seed} {name}"), {}, 0
    words = texts_in(sorted(path for glob in target.code.split() for path in ROOT.glob(glob)))
    for sample in target.samples:
        timed(target.read, sample, 60)  # pays for the imports
    usual = timed(target.read, target.samples[0])
    gc.freeze()  # else a collection of all that is imported looks like a slow input
    endless = inputs(random, target.samples, words)
    end = time.process_time() + seconds
    while time.process_time() < end:
        count += 1
        made = next(endless)
        stretch = made if isinstance(made, Stretch) else None
        text = stretch.of_length(FIRST_LENGTH * STEP) if stretch else made
        try:
            if not stretch:
                timed(target.read, text[: target.longest])
            elif found := growth_of(target.read, stretch, target.longest, usual):
                findings.setdefault(found[0], (f"{found[1]}: {stretch}", text))
        except (Exception, Overdue) as error:
            cause = f"{type(error).__name__} at {place_of(error)}"
            findings.setdefault(cause, (f"{error!s:.100} {stretch or ''}", text))
    return count, findings


def print_leads():
    for name, read, stretches in patterns():
        for stretch in stretches:
            try:
                found = growth_of(read, stretch, 128_000, suspect=0.001)
            except Overdue:
                found = "", f"over {HANG_SECONDS} s"
            if found:
                print(f"{name}: {found[1]}: {stretch}", flush=True)
                break


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("names", nargs="*", metavar="TARGET", help=" ".join(targets()))
    options = parser.parse_args()
    names = options.names or list(targets())
    if unknown := set(names) - {*targets(), "patterns"}:
        parser.error(f"no target {', '.join(unknown)}; choose from {', '.join(targets())}")
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    signal.signal(signal.SIGPROF, overdue)
    logging.disable()  # the libraries remark on each damaged file
    warnings.simplefilter("ignore")
    total, kept = 0, None
    with TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for name in names:
            if name == "patterns":
                print_leads()
                continue
            count, findings = fuzz(
                name, targets()[name], options.seconds / len(names), options.seed
            )
            print(f"{name:16} {count:7,} inputs, {len(findings)} findings (target: 0)", flush=True)
            for cause, (detail, text) in findings.items():
                total, kept = total + 1, kept or Path(mkdtemp(prefix="lookout-fuzz-"))
                (kept / f"{name}-{total}").write_bytes(text.encode())
                print(f"  {total}. {cause}: {detail}", flush=True)
    if kept:
        print(f"The inputs are in {kept}")
    return 1 if total else 0


if __name__ == "__main__":
    sys.exit(main())
