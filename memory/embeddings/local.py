"""A sentence-transformers model on this machine. A process loads each one once."""

import asyncio
import gc
import logging
import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ...core import limits
from ...core.errors import EmbeddingError, RefusedTextError
from .prefixes import Purpose, prefix
from .vectors import Matrix

_models: dict[str, Future[Any]] = {}
_loading = threading.Lock()
# One thread, first come first served: a query waits for one short step of indexing at most.
_encoder = ThreadPoolExecutor(1, thread_name_prefix="embeddings")


async def embed_locally(name: str, texts: Sequence[str], purpose: Purpose) -> Matrix:
    model = await asyncio.wrap_future(loaded(name))
    loop = asyncio.get_running_loop()
    order = sorted(range(len(texts)), key=lambda row: len(texts[row]))  # spares padding
    parts = [
        await loop.run_in_executor(_encoder, _encode, model, name, step, purpose)
        for step in _steps([texts[row] for row in order])
    ]
    import numpy as np

    return np.concatenate(parts)[np.argsort(order)]


def loaded(name: str) -> Future[Any]:
    """Loads in a thread that does not keep the process alive, since a download can take long."""
    future = _models.get(name)
    if future is None or (future.done() and future.exception()):
        future = _models[name] = Future[Any]()
        future.set_running_or_notify_cancel()  # a waiter who gives up does not cancel it
        threading.Thread(target=_load_into, args=(future, name), daemon=True).start()
    return future


def load(name: str) -> Any:
    """From the disk alone if the model is there. Code that comes with a model is never run."""
    if _is_folder(name) and not Path(name := str(Path(name).expanduser())).is_dir():
        raise FileNotFoundError("there is no such folder")
    from sentence_transformers import SentenceTransformer

    _quieten()
    _leave_cores_for_runs()
    try:
        return SentenceTransformer(name, local_files_only=True, trust_remote_code=False)
    except OSError:
        if _is_folder(name):
            raise
        return SentenceTransformer(name, trust_remote_code=False)


def _is_folder(name: str) -> bool:
    return name.startswith(("/", "~"))


def _load_into(future: Future[Any], name: str) -> None:
    try:
        with _loading:
            model = load(name)
        gc.freeze()  # or each full collection would stop all threads to walk torch's objects
        future.set_result(model)
    except Exception as error:  # three libraries, each with errors of its own
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        fix = "check `embeddings.model` in lookout.yaml"
        if not _is_folder(name):
            fix += "; its first use needs the internet"
        future.set_exception(EmbeddingError(f"{name} cannot be loaded ({cause}); {fix}"))


def _quieten() -> None:
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()  # the hub's too
    for library in ("sentence_transformers", "transformers", "huggingface_hub"):
        logging.getLogger(library).setLevel(logging.ERROR)


def _leave_cores_for_runs() -> None:
    """Torch's threads spin while they wait for each other, which is slow on a busy machine."""
    import torch

    torch.set_num_threads(min(max((os.cpu_count() or 1) // 2, 1), limits.EMBEDDING_THREADS))


def _steps(shortest_first: Sequence[str]) -> Iterator[list[str]]:
    step: list[str] = []
    for text in shortest_first:
        if step and (len(step) + 1) * len(text) > limits.EMBEDDING_STEP_CHARACTERS:
            yield step
            step = []
        step.append(text)
    yield step


def _encode(model: Any, name: str, texts: list[str], purpose: Purpose) -> Matrix:
    encode = model.encode_query if purpose == "query" else model.encode_document
    prompt = prefix(name, purpose) or None  # None: the one that the model's own files give
    try:
        return encode(texts, prompt=prompt, batch_size=len(texts), show_progress_bar=False)
    except Exception as error:
        raise RefusedTextError(f"{name} failed with {type(error).__name__}") from error
