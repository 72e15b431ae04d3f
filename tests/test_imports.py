"""The layers of the project, and the cost of starting the command."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

from support.workspaces import write_agent

ROOT = Path(__file__).parent.parent
LAYERS = ["app", "flows", "agents", "connectors", "memory", "core"]
HEAVY = {"prefect", "duckdb", "httpx", "lxml", "bs4", "fastapi", "torch"}


def imports_of(source, package):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def forbidden_imports(source, package):
    layer = package.split(".")[1]
    banned = [f"lookout.{above}." for above in LAYERS[: LAYERS.index(layer)]]
    banned += [f"{bare}." for bare in LAYERS]  # these resolve only inside the checkout
    if layer == "agents":
        banned.append("lookout.connectors.delivery.")
    return [name for name in imports_of(source, package) if f"{name}.".startswith(tuple(banned))]


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_down_only(layer):
    found = {}
    for path in (ROOT / layer).rglob("*.py"):
        package = ".".join(("lookout", *path.relative_to(ROOT).parent.parts))
        found[path] = forbidden_imports(path.read_bytes(), package)
    assert found
    assert {path: names for path, names in found.items() if names} == {}


@pytest.mark.parametrize(
    ("package", "source"),
    [
        ("lookout.core", "from ..memory.snapshot import Snapshot"),
        ("lookout.memory", "from .. import agents"),
        ("lookout.connectors.web", "def f():\n    from ...flows import run"),
        ("lookout.flows", "import lookout.app.cli"),
        ("lookout.agents", "from ..connectors import delivery"),
        ("lookout.agents.loading", "from ...connectors.delivery.slack import send"),
        ("lookout.app", "from core import errors"),
    ],
)
def test_a_forbidden_import_is_caught_however_it_is_written(package, source):
    assert forbidden_imports(source, package)


def packages_loaded_by(code):
    script = f"{code}\nimport sys; print(*sys.modules, file=sys.stderr)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    return {module.partition(".")[0] for module in done.stderr.split()}


def test_help_loads_no_command():
    loaded = packages_loaded_by("from lookout.app.cli import main; main(['--help'])")
    assert "cyclopts" in loaded
    assert not loaded & {*HEAVY, "pydantic", "ruamel"}


def test_reading_a_definition_loads_nothing_heavy(workspace):
    write_agent(workspace, "a", "{brief: b, schedule: daily, access: {pages: [example.com]}}")
    loaded = packages_loaded_by(
        "from pathlib import Path; from lookout.agents.workspace import Workspace\n"
        f"Workspace(Path({str(workspace.root)!r})).agent('a').sources()"
    )
    assert "pydantic" in loaded
    assert not loaded & HEAVY


def test_the_worker_starts_without_parsers_or_numpy(tmp_path, monkeypatch):
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path))
    loaded = packages_loaded_by("import lookout.app.service.serving, lookout.app.console.app")
    assert "prefect" in loaded
    assert not loaded & {"lxml", "bs4", "numpy"}
