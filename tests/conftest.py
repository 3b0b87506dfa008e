import os
import shutil

import matplotlib
import pytest

import clincompare as cc
from clincompare._startup import start_quickly

start_quickly()
matplotlib.use("agg")


@pytest.fixture(scope="session")
def glaucoma():
    return cc.load_study("glaucoma")


@pytest.fixture(scope="module")
def browser():
    """The system's Chromium, started once for a file of tests."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        stop = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        stop("Browser tests need Chromium, and there is none on the PATH.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A page that is offline. It fails if anything asks for the network."""
    page, requested, errors = browser.new_context(offline=True).new_page(), [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.context.close()
    assert [url for url in requested if not url.startswith(("file:", "data:"))] == []
    assert errors == []
