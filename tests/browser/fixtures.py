import os

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.app import App
from tests.browser.harness import launch, serving


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="session")
def browser(playwright):
    chromium = launch(playwright)
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "no Chromium; set CHROMIUM to its path"
        )
    yield chromium
    chromium.close()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    log = tmp_path_factory.mktemp("server") / "log"
    with log.open("w") as file, serving(stdout=file, stderr=file) as (url, _):
        yield url, log


@pytest.fixture
def visitor(browser, server):
    """Makes users. Every test also fails on a traceback, a console error or an outside request."""
    url, log = server
    users, seen = [], len(log.read_text())

    def arrive(base=url, browser=browser, **options):
        users.append(App(browser, base, **options))
        return users[-1]

    yield arrive
    problems = [problem for user in users for problem in user.problems]
    for user in users:
        user.context.close()
    assert "Traceback" not in log.read_text()[seen:], log.read_text()[seen:]
    assert problems == []


@pytest.fixture
def app(visitor):
    return visitor()
