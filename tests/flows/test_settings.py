import subprocess
import sys

SCRIPT = """
import os, pathlib, sys
from lookout.flows.server.home import Home
from lookout.flows.server.settings import own_settings

with own_settings(Home.inside(pathlib.Path(sys.argv[1])), 0, temporary=True):
    os.rmdir(sys.argv[2])
"""


def test_a_command_ends_well_where_it_cannot_return_to_its_folder(tmp_path):
    (start := tmp_path / "start").mkdir()
    subprocess.run([sys.executable, "-c", SCRIPT, tmp_path, start], cwd=start, check=True)
