"""Driving the pages in headless Chromium, for the tests, the benchmark and the README's picture."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver

_FLAGS = """headless disable-gpu disable-quic no-first-run disable-background-networking
disable-component-update disable-sync"""


@contextmanager
def chromium(width: int = 1366, height: int = 768) -> Iterator[webdriver.Chrome]:
    """With a page of that size. It needs `chromium` and `chromedriver` on the path."""
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    for flag in _FLAGS.split():
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        margins = driver.execute_script("return [outerWidth - innerWidth, outerHeight - innerHeight]")
        driver.set_window_size(width + margins[0], height + margins[1])
        yield driver


@contextmanager
def reviewing(folder: Path, *options: str, port: int = 0) -> Iterator[tuple[str, subprocess.Popen[str]]]:
    """The address of a running `cupdisc review`, and its process."""
    command = [
        sys.executable,
        "-m",
        "cupdisc",
        "review",
        str(folder),
        "--no-browser",
        f"--port={port}",
        *options,
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not (address := re.search(r"http://\S+", server.stdout.readline() if server.stdout else "")):
                raise RuntimeError("cupdisc review did not start")
            yield address[0], server
        finally:
            server.terminate()
