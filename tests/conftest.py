import gc
import os
from contextlib import nullcontext
from pathlib import Path

import pytest

# Settled before HOME is isolated, so that models are not downloaded again for each test.
os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
# The default of every workspace, here and in child processes, unless its lookout.yaml says more.
os.environ["LOOKOUT_EMBEDDINGS"] = "off"
# As the command does. Importing makes millions of objects and no garbage.
gc.set_threshold(50_000)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker runs all of a file, except that only one loads torch and the embedding model."""
    for item in items:
        file = item.nodeid.partition("::")[0]
        needs_model = "embedding_model" in item.fixturenames
        item.add_marker(pytest.mark.xdist_group("embedding_model" if needs_model else file))


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def run_folder(tmp_path_factory, worker_id):
    """Where workers keep what one builds for all."""
    own = tmp_path_factory.getbasetemp()
    os.environ["TEST_RUN_FOLDER"] = str(own if worker_id == "master" else own.parent)


@pytest.fixture(autouse=True)
def isolated_environment(monkeypatch, tmp_path_factory):
    """No test sees or touches the settings of whoever runs it."""
    for name in list(os.environ):
        if name.startswith(("LOOKOUT_", "PREFECT_", "XDG_")) or name in ("FORCE_COLOR", "ZDOTDIR"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("LOOKOUT_EMBEDDINGS", "off")
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="session")
def authority_file(tmp_path_factory):
    import trustme

    path = tmp_path_factory.mktemp("authority") / "authority.pem"
    trustme.CA().cert_pem.write_to_path(path)
    return path


@pytest.fixture(autouse=True)
def one_authority(monkeypatch, authority_file):
    """Tests stay on loopback, and loading the public authorities costs each HTTP client 50 ms."""
    monkeypatch.setenv("SSL_CERT_FILE", str(authority_file))


@pytest.fixture(scope="session")
def spare_children():
    from support.warm_children import SpareChildren

    with SpareChildren() as spare:
        yield spare


@pytest.fixture(autouse=True)
def warm_children(request, spare_children):
    """Starting the child that reads pages costs more than most tests, so they hand it on.

    A file that imports `Isolation` looks at the children themselves, and gets new ones.
    """
    with nullcontext() if hasattr(request.module, "Isolation") else spare_children.handed_on():
        yield


@pytest.fixture(scope="session")
def embedding_model():
    """The real default model, loaded once. Gives the line that turns it on in lookout.yaml."""
    from lookout.connectors.embedding_connection import EmbeddingConnection
    from lookout.memory.embeddings.local import loaded

    loaded(EmbeddingConnection().name).result()
    return "embeddings: local\n"


@pytest.fixture
def site():
    from support.site import Site

    with Site() as site:
        yield site


@pytest.fixture
def workspace(tmp_path):
    from lookout.agents.workspace import Workspace

    root = tmp_path / "workspace"
    root.mkdir()
    (root / "lookout.yaml").write_text("timezone: UTC\n")
    return Workspace(root)


@pytest.fixture
def watcher(workspace):
    from support.watching import Watcher

    with Watcher(workspace) as watcher:
        yield watcher
