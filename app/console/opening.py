"""Opens the console in the person's browser."""

import os
import sys
import threading
import webbrowser
from html import escape
from pathlib import Path

from ...core.files import write_atomically


def open_in_browser(link: str, folder: Path) -> None:
    """Through a private file, since every user of the machine can read a command's arguments."""
    has_screen = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if not (has_screen or sys.platform == "darwin"):  # a text browser would take the terminal
        return
    file = folder / "open-console.html"
    page = f'<!doctype html><meta http-equiv="refresh" content="0; url={escape(link)}">'
    write_atomically(file, page.encode(), 0o600)
    # Some browsers return only when they are closed.
    threading.Thread(target=webbrowser.open, args=[file.as_uri()], daemon=True).start()
