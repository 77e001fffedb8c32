"""Tests the preview page in Chromium, as a local file."""

import json
import tempfile
import unittest
from pathlib import Path
from typing import Any, ClassVar

from browser import chromium, shell
from playwright.sync_api import Browser, Locator, Page, expect

MARKUP = "</script><script>document.title='run'</script><img src=x.png><!-- {data} $&"
JANUARY = 1_767_225_600
MONTH = 31 * 86_400

# The contrast of each highlight and each quiet line with what lies behind it, as WCAG has it.
LOWEST_CONTRAST = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const luminance = (colour) => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((v) => v / 255)
      .map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (it) => {
    const colour = getComputedStyle(it).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(it.parentElement) : colour;
  };
  const texts = document.querySelectorAll("[data-kind], .quiet, .meta, .warning, .counted, a");
  return Math.min(...[...texts].map((it) => {
    const [a, b] = [getComputedStyle(it).color, behind(it)].map(luminance);
    return Math.max(a / b, b / a);
  }));
}"""


class PageTest(unittest.TestCase):
    browser: ClassVar[Browser]

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = cls.enterClassContext(chromium())

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def open(self, **options: Any) -> Page:
        """However a test goes, the page must log no error and fetch nothing but itself."""
        address = (self.folder / "page.html").as_uri()
        page = self.browser.new_page(**options)
        events: list[str] = []
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(str(error)))
        self.addCleanup(page.close)
        self.addCleanup(lambda: self.assertEqual(events, [address]))
        self.events = events
        page.goto(address)
        return page

    def demo(self, **options: Any) -> Page:
        shell(self.folder, "datayield demo --html page.html")
        return self.open(**options)

    def connect(
        self, texts: list[str], channel: str = "general", name: str = "Ann Lee"
    ) -> None:
        """An export with one member, and these messages over three months."""
        messages = [
            {
                "user": "U1",
                "ts": f"{JANUARY + index % 3 * MONTH + index}.000000",
                "text": text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;"),
            }
            for index, text in enumerate(texts)
        ]
        files = {
            "users.json": [{"id": "U1", "real_name": name}],
            "channels.json": [{"id": "C1", "name": channel}],
            "C1/2026-01-01.json": messages,
        }
        (self.folder / "export/C1").mkdir(parents=True)
        for path, content in files.items():
            (self.folder / "export" / path).write_text(json.dumps(content))
        shell(self.folder, "datayield connect slack-export --name acme -o path=export")

    def preview(self, arguments: str = "") -> Page:
        shell(self.folder, f"datayield preview --html page.html {arguments}")
        return self.open()

    def test_both_sides_are_highlighted_by_kind(self) -> None:
        page = self.demo()
        expect(page.get_by_role("note")).to_contain_text("unscrubbed text")
        message = rows(page).filter(has_text="The auditor")
        marks = message.locator(".before mark")
        expect(marks).to_have_text(["Priya", "audit@example.org", "jmueller"])
        expect(message.locator(".after mark")).to_have_text(
            ["[PERSON]", "[EMAIL]", "[PERSON]"]
        )
        colours = marks.evaluate_all(
            "all => all.map(it => getComputedStyle(it).backgroundColor)"
        )
        self.assertTrue(colours[0] == colours[2] != colours[1])
        expect(page.locator("#never-read")).to_contain_text("#hiring")

    def test_search_and_filters_narrow_the_list(self) -> None:
        page = self.demo()
        page.get_by_label("Search").fill("BILLING jorg")
        expect(rows(page)).to_have_count(1)
        page.get_by_label("Channel", exact=True).select_option(label="#support")
        expect(page.get_by_text("No message to show")).to_be_visible()
        page.get_by_role("button", name="Clear").click()
        page.get_by_role("button", name="Emails").click()
        expect(rows(page)).to_contain_text(
            ["audit@example.org", "helena.novak@example.net"]
        )
        expect(rows(page)).to_have_count(2)
        page.get_by_role("button", name="Emails", pressed=True).click()
        page.get_by_label("Outcome").select_option("skipped")
        expect(page.locator(".verdict")).to_contain_text(
            ["excludeMatching", "notices", "excludeMatching"]
        )

    def test_each_cell_of_the_chart_counts_the_messages_that_it_leads_to(self) -> None:
        page = self.demo()
        cells = page.locator("#chart .counted").all()
        self.assertGreater(len(cells), 12)
        for cell in cells:
            cell.click()
            expect(rows(page)).to_have_count(int(cell.inner_text()))
        expect(page.locator("#chart-note")).to_contain_text("every message")

    def test_the_keyboard_reaches_every_control(self) -> None:
        page = self.demo()
        controls = page.locator(
            ":is(a, button, input, select, .scroll):visible:not(:disabled)"
        )
        for control in controls.all():
            page.keyboard.press("Tab")
            expect(control).to_be_focused()
            expect(control).to_have_css("outline-style", "solid")
        page.keyboard.press("/")
        page.keyboard.type("/home/")
        page.keyboard.press("Enter")
        expect(rows(page)).to_have_count(1)

    def test_it_is_legible_in_light_in_dark_and_on_a_phone(self) -> None:
        backgrounds = set()
        for scheme, width in [("light", 1280), ("dark", 360)]:
            page = self.demo(
                color_scheme=scheme, viewport={"width": width, "height": 800}
            )
            self.assertGreaterEqual(page.evaluate(LOWEST_CONTRAST), 4.5)
            self.assertEqual(
                page.evaluate("document.documentElement.scrollWidth"), width
            )
            backgrounds.add(
                page.evaluate("getComputedStyle(document.body).backgroundColor")
            )
        self.assertEqual(len(backgrounds), 2)

    def test_text_stays_text(self) -> None:
        self.connect(
            [MARKUP, "a\u202eb\x1bc"], channel=MARKUP, name=f"Ann {MARKUP[:9]}\u202e"
        )
        page = self.preview()
        expect(page.locator(".before .text")).to_have_text(
            [MARKUP, "a‹U+202E›b‹U+001B›c"]
        )
        expect(page.locator("#chart tbody th")).to_have_text(f"#{MARKUP}")
        expect(page.locator("img")).to_have_count(0)
        expect(page.locator("script")).to_have_count(2)
        self.assertNotIn("\u202e", page.locator("body").inner_text())
        self.assertIn("unscrubbed", page.title())

    def test_the_policy_refuses_a_script_that_is_not_the_pages_own(self) -> None:
        self.demo().close()
        file = self.folder / "page.html"
        file.write_text(file.read_text() + "<script>document.title='run'</script>")
        self.assertIn("unscrubbed", self.open().title())
        self.assertIn("Content Security Policy", self.events.pop())

    def test_the_command_for_the_ticked_words_works(self) -> None:
        self.connect(["the Brightwater invoice", "the Stonebridge order", "ask d'arcy"])
        shell(
            self.folder,
            'datayield connect slack-export --name acme -o "extraNames=D\'Arcy"',
        )
        card = self.preview().locator("#names-left")
        for word in ["Brightwater", "Stonebridge"]:
            card.get_by_role("checkbox", name=word).check()
        card.get_by_role("button", name="Copy").click()
        shell(self.folder, card.page.evaluate("getSelection().toString()"))
        card.get_by_role("button", name="Find Stonebridge").click()
        expect(rows(card.page)).to_have_count(1)
        expect(self.preview().locator(".after .text")).to_have_text(
            ["the [PERSON] invoice", "the [PERSON] order", "ask d'[PERSON]"]
        )

    def test_thousands_of_messages_are_drawn_a_page_at_a_time(self) -> None:
        self.connect([f"Ann Lee closed ticket #{number}." for number in range(12_000)])
        page = self.preview("--limit 10000")
        expect(page.locator("#chart-note")).to_contain_text("sample only")
        expect(page.get_by_role("status")).to_have_text("10,000 of 10,000 messages")
        expect(rows(page)).to_have_count(50)
        first = rows(page).first.inner_text()
        page.get_by_role("button", name="Next").click()
        expect(page.locator("#page")).to_have_text("Page 2 of 200")
        self.assertNotEqual(rows(page).first.inner_text(), first)

    def test_a_workspace_with_no_messages_has_a_page(self) -> None:
        self.connect([])
        expect(self.preview().get_by_text("No message to show")).to_be_visible()


def rows(page: Page) -> Locator:
    return page.locator(".message")


if __name__ == "__main__":
    unittest.main()
