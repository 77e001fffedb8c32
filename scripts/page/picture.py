"""Remakes the README's picture from the demo."""

import subprocess
import tempfile
from pathlib import Path

from browser import chromium, shell

PICTURE = "docs/preview.png"
# The same on every machine, whatever its own fonts are.
FONT = "document.body.style.fontFamily = 'Inter'"

with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
    shell(Path(scratch), "datayield demo --html page.html")
    page = browser.new_page(
        viewport={"width": 1180, "height": 760}, device_scale_factor=1.5
    )
    page.goto(Path(scratch, "page.html").as_uri())
    page.evaluate(FONT)
    last = page.locator(".message").nth(4).bounding_box()
    assert last
    page.set_viewport_size({"width": 1180, "height": round(last["y"] + last["height"])})
    page.screenshot(path=PICTURE)

subprocess.run(
    ["pngquant", "--force", "--strip", "--nofs", "--output", PICTURE, "128", PICTURE],
    check=True,
)
