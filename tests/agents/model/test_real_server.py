"""A real model that cannot call tools, and makes things up."""

import json
import socket
import subprocess
import sys
from datetime import timedelta

import httpx
import pytest

from support.service import wait_for

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# The `transformers` command, without collecting garbage while it imports.
TRANSFORMERS = "import gc; gc.disable(); from transformers.cli.transformers import main; main()"


@pytest.fixture
def one_authority():
    """The usual authorities stay, since the model is downloaded on first use."""


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # more threads only spin on a busy machine
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-c", TRANSFORMERS, "serve", MODEL]
    command += ["--host", "127.0.0.1", "--port", str(port), "--dtype", "float32"]
    log = tmp_path / "server.log"

    def is_up():
        assert process.poll() is None, log.read_text()
        try:
            return httpx.get(f"http://127.0.0.1:{port}/health").is_success
        except httpx.TransportError:
            return False

    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as process,
    ):
        try:
            wait_for(is_up, seconds=300)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def test_the_true_change_is_reported_and_nothing_invented_is(acme, server):
    acme.start()
    digest = acme.run().report.document
    acme.run(price=20, later=timedelta(days=10))
    choice = {"name": MODEL, "base_url": server, "max_reply_tokens": 8}
    acme.workspace.settings_file.write_text(f"timezone: UTC\nmodel: {json.dumps(choice)}\n")

    result = acme.run(later=timedelta(days=10))

    assert (result.status, result.report.written_by) == ("partial", "digest")
    *lines, why = result.report.document.lines
    assert (result.report.title, tuple(lines)) == (digest.title, digest.lines)
    assert "can call tools" in "".join(piece.text for piece in why.pieces)
    requests = [step for step in acme.detail(result).steps if step.kind == "request"]
    assert len(requests) == 2 and all(step.output_tokens for step in requests)
