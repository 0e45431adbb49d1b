"""A real, headless Chromium."""

from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, expect, sync_playwright

from harness.program import CACHE
from harness.sidecar import Sidecar

# Keeps the browser from calling its maker's servers.
QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


@contextmanager
def chromium() -> Iterator[Browser]:
    path = CACHE / "browser/chromium"
    if not path.exists():
        raise RuntimeError("the browser is missing; run scripts/install test")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        try:
            yield browser
        finally:
            browser.close()


def open_page(page: Page, sidecar: Sidecar) -> None:
    """Opens the status page, and waits until it follows the events."""
    page.goto(f"http://{sidecar.address('http')}/#token={sidecar.token()}")
    expect(page.locator("#events")).to_contain_text("as they come", timeout=20_000)


def search(page: Page, text: str) -> None:
    page.get_by_label("Account, character, shop or serial").fill(text)
    page.keyboard.press("Enter")
