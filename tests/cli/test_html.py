"""`heddle show --html`, in a browser."""

import re
import shutil

from browser import Browser
from harness import ROOT, HeddleTest


class Page(HeddleTest):
    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def open(self, trace: str) -> None:
        self.assertEqual(self.heddle("show", "--html", "page.html", trace).status, 0)
        self.browser.open(self.folder / "page.html")

    def tearDown(self) -> None:
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown", "Log.entryAdded"), [])
        self.assertLessEqual(len(self.browser.seen("Network.requestWillBeSent")), 1)

    def text(self, selector: str) -> str:
        return "\n".join(self.browser.texts(selector))

    def test_stepping_through_a_lost_wake_up(self) -> None:
        self.open(self.search("--spurious", 0, self.build("tests/programs/buggy/cond_if_not_while.c")).failure["trace"])
        self.assertEqual(self.text("h1"), "error: assertion failed: available > 0")
        self.assertEqual(self.browser.texts("#titles div"), ["1 main", "1.1 borrower", "1.2 borrower"])
        self.assertIn("assert(available > 0);", self.text("#source .chosen"))

        self.browser.press("ArrowLeft")
        self.assertEqual(self.text("#step"), "wake from returned")
        self.assertIn("pthread_cond_wait", self.text("#source .chosen"))
        self.assertEqual(len(self.browser.texts(".arrow.chosen")), 1)
        self.browser.press("u")
        self.assertRegex(self.text("#stack .chosen"), "^borrower")
        self.assertIn("borrow();", self.text("#source .chosen"))

        self.browser.press("c")
        self.assertRegex(self.text(".row.chosen"), r"signal returned: wakes 1\.\d")
        self.browser.press("e", "p")
        self.assertRegex(self.text("#step"), "^preempted")
        self.browser.press("Home", "ArrowDown")
        self.assertEqual(self.text("#step"), "create 1.2")

    def test_a_long_run_of_many_threads(self) -> None:
        self.open(self.search("--no-shrink", "-s", "random", self.build("crowd.c"), 100, 500).failure["trace"])
        last = int(re.findall(r"[\d,]+", self.text(".number"))[-1].replace(",", ""))
        self.assertGreater(last, 100_000)
        self.browser.press("/", *"77777", "Enter", "Escape")
        self.assertRegex(self.text("#about"), "^Step 77,777, in 1")
        self.browser.press("PageDown")
        self.assertRegex(self.text(".elsewhere"), r"[←→] 1\.\d+ visit: ")
        self.assertLess(self.browser.evaluate("document.querySelectorAll('*').length"), 1000)
        is_in_view = """{
            const box = document.querySelector('.row.chosen .text').getBoundingClientRect();
            document.elementFromPoint(box.x + 20, box.y + 10).closest('.row.chosen') !== null }"""
        self.assertTrue(self.browser.evaluate(is_in_view))

    def test_the_programs_text_stays_text(self) -> None:
        self.open(self.search(self.build("hostile.c"), "</script><img src=x>").failure["trace"])
        self.assertEqual(self.browser.texts("img"), [])
        self.assertIn("</h1><img src=x>", self.text("h1"))
        self.assertIn("</script><img src=x onerror=", self.text("#source"))
        self.assertIn(r"</script><img src=x>]]>&amp;\x1b[2J", self.text("#output"))

    def test_a_source_file_that_has_changed_is_not_quoted(self) -> None:
        source = shutil.copy(ROOT / "examples/shop.c", self.folder)
        trace = self.search(self.build(source)).failure["trace"]
        self.write("shop.c", b"private\n" * 50)
        self.open(trace)
        self.assertIn("had changed", self.text("#source"))
        self.assertNotIn("private", (self.folder / "page.html").read_text())

    def test_a_trace_is_never_overwritten(self) -> None:
        trace = ROOT / "tests/cli/fixtures/version-1.trace"
        self.assert_error(self.heddle("show", "--html", "other.trace", trace), "a trace's name")
