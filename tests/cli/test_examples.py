"""Every program in examples/ has a bug that Heddle finds. test_package.py runs examples/project."""

from harness import HEDDLE, ROOT, HeddleTest


class Examples(HeddleTest):
    def test_each_fails_and_replays(self):
        sources = [path for path in (ROOT / "examples").iterdir() if path.is_file() and path.suffix != ".md"]
        self.assertTrue(sources)
        for source in sources:
            with self.subTest(source.name):
                found = self.search("-n", 100000, source)
                self.assertEqual(found.status, 1, found.text)
                self.assert_fails(self.heddle("replay", found.failure["trace"]), found.failure["kind"])

    def test_the_fixed_versions_pass(self):
        sources = [path for path in (ROOT / "examples").glob("*.c") if "FIXED" in path.read_text()]
        self.assertTrue(sources)
        for source in sources:
            with self.subTest(source.name):
                self.assert_passes(self.search(self.build(source, "-DFIXED", compiler=(HEDDLE, "cc"))))
