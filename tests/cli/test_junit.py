"""--junit."""

from xml.etree import ElementTree

from harness import HeddleTest


class JUnit(HeddleTest):
    def suite(self) -> ElementTree.Element:
        (suite,) = ElementTree.parse(self.folder / "reports/junit.xml").getroot()
        return suite

    def run_with_junit(self, *words: object) -> ElementTree.Element:
        self.result = self.search("--junit", "reports/junit.xml", *words)
        return self.suite()

    def counts(self, suite: ElementTree.Element) -> list[int]:
        return [int(suite.attrib[name]) for name in ("tests", "failures", "errors")]

    def test_a_pass(self) -> None:
        self.build("harmless.c")
        suite = self.run_with_junit("./harmless", "two words")
        self.assertEqual(self.counts(suite), [1, 0, 0])
        self.assertEqual(suite.find("testcase").get("name"), "./harmless 'two words'")
        self.assertEqual(suite.find("properties/property[@name='seed']").get("value"), "1")
        self.assertEqual(list(suite.find("testcase")), [])

    def test_a_failure_stays_text(self) -> None:
        suite = self.run_with_junit(self.build("hostile.c"), '"\033<')
        self.assertEqual(self.counts(suite), [1, 1, 0])
        failure = suite.find("testcase/failure")
        self.assertEqual(failure.attrib, {"type": "assertion", "message": self.result.failure["message"]})
        self.assertIn("--> hostile.c:10 in shout", failure.text)
        self.assertIn("replay: heddle replay heddle-out/hostile-1.trace", failure.text)
        self.assertIn(r"<img src=x>]]>&amp;\x1b[2J\x07\xff\xef\xbf\xbf\x00.", suite.findtext("testcase/system-out"))

        self.heddle("replay", "--junit", "reports/junit.xml", self.result.failure["trace"])
        self.assertEqual(self.suite().find("testcase").get("name"), "heddle-out/hostile-1.trace")
        self.assertEqual(self.counts(self.suite()), [1, 1, 0])

    def test_a_case_for_each_distinct_failure(self) -> None:
        suite = self.run_with_junit("--keep-going", self.build("two_bugs.c"))
        self.assertEqual(self.counts(suite), [2, 2, 0])
        self.assertEqual(len({case.get("name") for case in suite.iter("testcase")}), 2)

    def test_an_error(self) -> None:
        suite = self.run_with_junit("./missing")
        self.assertEqual(self.counts(suite), [1, 0, 1])
        self.assertIn("No such file", suite.find("testcase/error").get("message"))

    def test_a_full_disk(self) -> None:
        result = self.search("--junit", "/dev/full", self.build("hostile.c"))
        self.assertEqual(result.status, 2)
        self.assertIn("cannot write /dev/full: No space", result.stderr)
        self.assertIn("assertion failed", result.stdout)
