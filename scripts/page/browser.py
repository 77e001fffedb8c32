"""Runs the real binary in a folder of its own, and starts Chromium."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

# Left to itself, Chromium calls home.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def shell(folder: Path, command: str) -> None:
    """Runs a command as its user would, with `datayield` on the path."""
    programs = Path(os.environ["DATAYIELD_TEST_BINARY"]).parent
    environment = {
        "PATH": f"{programs}:{os.defpath}",
        "DATAYIELD_HOME": str(folder / "home"),
        "HOME": str(folder),
        "XDG_RUNTIME_DIR": str(folder),
    }
    subprocess.run(
        ["sh", "-ec", command],
        cwd=folder,
        env=environment,
        check=True,
        stdout=subprocess.DEVNULL,
    )


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        path = shutil.which("chromium")
        with playwright.chromium.launch(executable_path=path, args=FLAGS) as browser:
            yield browser
