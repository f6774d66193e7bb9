"""A served index of the demo's creatures, and a headless Chromium to visit it."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

BINARY = Path(
    os.environ.get("SHAPEPRINT", Path(__file__).parents[2] / "target/debug/shapeprint")
).resolve()
FLAGS = ["--enable-unsafe-swiftshader", "--use-angle=swiftshader", "--disable-quic"]

expect.set_options(timeout=60_000)


def run(folder, arguments):
    subprocess.run(
        [BINARY, *arguments.split()], cwd=folder, check=True, capture_output=True
    )


@contextmanager
def serving(folder, arguments):
    with subprocess.Popen(
        [BINARY, *arguments.split()], cwd=folder, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield next(
                line for line in server.stdout if line.startswith("http")
            ).strip()
        finally:
            server.kill()


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("demo")


@pytest.fixture(scope="session")
def site(folder):
    with serving(folder, "demo -o . --serve --port 0") as url:
        yield url


@pytest.fixture(scope="session")
def browser():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def page(browser):
    """Fails the test if a script does, or if the page asks any other host for anything."""
    page = browser.new_page(viewport={"width": 1100, "height": 800})
    page.set_default_timeout(60_000)
    faults, addresses = [], []
    page.on("pageerror", faults.append)
    page.on("request", lambda request: addresses.append(request.url))
    yield page
    page.close()
    assert faults == []
    assert [
        url for url in addresses if not url.startswith(("http://127.0.0.1:", "data:"))
    ] == []
