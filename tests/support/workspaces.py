"""Fills a workspace, and runs the installed command on it."""

import io
import json
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from textwrap import dedent

COMMAND = Path(sys.executable).with_name("lookout")


def write_agent(workspace, name, definition):
    """`definition` is YAML text, which may be indented, or a dict."""
    text = dedent(definition) if isinstance(definition, str) else json.dumps(definition, indent=2)
    path = workspace.agent_file(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name("draft")  # a running service never sees half a file
    draft.write_text(text, encoding="utf-8")
    return draft.replace(path)


def lookout(workspace, *arguments, timeout=120, **options):
    """Gives the finished process, with text output. With no workspace, -w is left out."""
    chosen = ["-w", workspace.root] if workspace else []
    command = [str(part) for part in (COMMAND, *chosen, *arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)


def lookout_here(workspace, *arguments, cwd="."):
    """As `lookout`, but in this process, which saves the imports."""
    from lookout.app.cli import main

    chosen = ["-w", workspace.root] if workspace else []
    command = [str(part) for part in (*chosen, *arguments)]
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with chdir(cwd), redirect_stdout(out), redirect_stderr(err):
        code = main(command)
    printed = (stream.buffer.getvalue().decode() for stream in (out, err))
    return subprocess.CompletedProcess(command, code, *printed)
