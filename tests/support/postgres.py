"""A PostgreSQL cluster of a test's own, on a free loopback port."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import pytest

PASSWORD = "s3cret@of%the:database"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def postgres(*databases):
    """Gives each database's URL without its scheme. Skips the test if PostgreSQL is absent."""
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not (initdb := shutil.which("initdb") or next(reversed(installed), None)):
        pytest.skip("PostgreSQL is not installed (on Debian: apt-get install postgresql)")
    programs, port = Path(initdb).resolve().parent, free_port()
    user = "nobody" if os.geteuid() == 0 else None  # it will not run as root
    with TemporaryDirectory(prefix="postgres-", dir="/tmp") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            env = {"PGPASSWORD": PASSWORD, "PGDATA": f"{folder}/data", "LC_ALL": "C"}
            command = [programs / program, *arguments]
            subprocess.run(command, user=user, cwd=folder, env=env, check=True)

        Path(folder, "password").write_text(PASSWORD)
        run("initdb", "-U", "lookout", "-A", "scram-sha-256", "--pwfile=password", "-N", "-EUTF8")
        options = f"-h 127.0.0.1 -p {port} -k {folder} -F"
        run("pg_ctl", "start", "-l", "log", "-o", options)
        try:
            for name in databases:
                run("createdb", "-h", "127.0.0.1", "-p", str(port), "-U", "lookout", name)
            login = f"lookout:{quote(PASSWORD, safe='')}"
            yield {name: f"{login}@127.0.0.1:{port}/{name}" for name in databases}
        finally:
            run("pg_ctl", "stop", "-m", "immediate")
