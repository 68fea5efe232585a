import shutil

import pytest
from conftest import Kbox, serving
from playwright.sync_api import expect, sync_playwright
from support import turtle

from kbox_lite import KBox
from page.samples import ODD

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
PATIENCE_SECONDS = 120


@pytest.fixture(scope="package")
def browser():
    if not BROWSER:
        pytest.skip("the page's tests need Chromium on the PATH")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.fixture(scope="package")
def site(browser, tmp_path_factory):
    """The address of a server with the demo graph, an odd one, and their union."""
    folder = tmp_path_factory.mktemp("page")
    box = KBox(folder / "home")
    box.install("demo")
    (folder / "village.ttl").write_text(turtle(ODD), "utf-8")
    box.install("village", folder / "village.ttl")
    with serving(Kbox(box.home.root), "--kb", "demo,village", "--timeout", 10 * PATIENCE_SECONDS) as client:
        yield str(client.base_url)


@pytest.fixture
def page(browser, site):
    """Fails a test on a script error, a dialog, markup from data, or what the content security policy forbids."""
    faults = []
    options = {"base_url": site, "permissions": ["clipboard-read", "clipboard-write"], "reduced_motion": "reduce"}
    with browser.new_page(viewport={"width": 1280, "height": 720}, **options) as page:
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.accept()))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        yield page
        assert page.locator("main img, main b, a[href^=javascript]").count() == 0
    assert not faults
