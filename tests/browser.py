"""Using a review page in real Chromium, by mouse and keyboard."""

import csv
import io
import os
import shutil
from contextlib import contextmanager

from tests.support import require

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
_PATIENCE = 20_000  # milliseconds

# The middle of a row of a person's lane, at a time, in the window's pixels.
_POINT = """([person, time, level]) => {
    const box = byId("lanes").getBoundingClientRect();
    const band = view.bands().find(({ lane }) => lane.id === person);
    const y = band.top + LANE_PADDING + (level + 0.5) * LEVEL_HEIGHT - byId("scroller").scrollTop;
    return [box.left + view.scale()(time), box.top + y];
}"""


@contextmanager
def chromium(profile):
    """A browser whose storage is kept in the folder `profile`."""
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        require(False, "needs playwright")
    require(shutil.which("chromium"), "needs chromium")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch_persistent_context(
            profile,
            executable_path=shutil.which("chromium"),
            args=_QUIET,
            chromium_sandbox=not is_root,
            viewport={"width": 1280, "height": 800},
        )
        browser.set_default_timeout(_PATIENCE)
        yield browser
        browser.close()


class Tab:
    """An open review page. `problems` has its errors, and `requests` all that it has loaded."""

    def __init__(self, browser, path):
        self.path = path
        self.problems = []
        self.requests = []
        self.page = browser.new_page()
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("console", lambda message: message.type == "error" and self.problems.append(message.text))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(path.as_uri())
        self.settle()

    def settle(self):
        """Wait until the page has been drawn."""
        self.page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def wait_until(self, condition):
        self.page.wait_for_function(f"() => {condition}")
        self.settle()

    def wait_for_picture(self):
        self.wait_until("player.element.readyState >= 2 && !player.element.seeking && !player.isBehind")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def choose(self, text):
        """In the dialog that is open."""
        self.page.wait_for_selector("#picker[open]")
        self.page.keyboard.insert_text(text)
        self.press("Enter")

    def point(self, person, time, level=0):
        return self.page.evaluate(_POINT, [person, time, level])

    def click(self, person, time, level=0, count=1):
        self.page.mouse.click(*self.point(person, time, level), click_count=count)
        self.settle()

    def drag(self, person, start, end):
        self.page.mouse.move(*self.point(person, start))
        self.page.mouse.down()
        self.page.mouse.move(*self.point(person, end), steps=3)
        self.page.mouse.up()
        self.settle()

    def text(self, id):
        return self.page.text_content(f"#{id}")

    def save(self, button=None):
        """The table that Ctrl+S downloads, or else `button`; put in a folder away from the page and the videos."""
        with self.page.expect_download() as download:
            if button:
                self.page.click(button)
            else:
                self.press("Control+s")
        table = self.path.parent / "downloads" / download.value.suggested_filename
        download.value.save_as(table)
        self.settle()
        return table

    def saved_segments(self, button=None):
        """As (person, start, end, label), with the times to a tenth of a second."""
        rows = rows_of(self.save(button))
        return [(int(r["person"]), round(float(r["start"]), 1), round(float(r["end"]), 1), r["label"]) for r in rows]


def rows_of(table):
    return list(csv.DictReader(io.StringIO(table.read_bytes().decode("utf-8-sig"), newline="")))
