"""Heddle leaves no process and no temporary file, whenever and however it is killed."""

import os
import signal
import subprocess
import time
from pathlib import Path

from harness import TIMEOUT, HeddleTest

# Stands still in the Nth launch, deaf to SIGTERM and beside a daemon with a child of its own.
STALLER = b"""#!/bin/bash
echo >> launches
if [ "$(wc -l < launches)" = "$STALL_AT" ]; then
    trap '' TERM
    setsid sh -c 'sleep 1000 & touch stalled; wait' &
    while :; do :; done
fi
exec ./shop
"""


class Killed(HeddleTest):
    def setUp(self):
        super().setUp()
        (self.folder / "tmp").mkdir()

    def survivors(self):
        """All that heddle starts works in the test's folder."""
        found = []
        for link in Path("/proc").glob("[0-9]*/cwd"):
            try:
                if link.readlink() == self.folder:
                    found.append(int(link.parent.name))
            except OSError:
                pass  # it has ended, or is somebody else's
        return found

    def wait_until(self, condition):
        deadline = time.monotonic() + TIMEOUT / 3
        while not condition():
            self.assertLess(time.monotonic(), deadline, self.survivors())
            time.sleep(0.002)

    def start_alone(self, *words, **variables):
        environment = {**os.environ, "TMPDIR": str(self.folder / "tmp"), **variables}
        return self.start(*words, env=environment, start_new_session=True, stdout=subprocess.DEVNULL)

    def kill(self, process, number=signal.SIGKILL, send=os.killpg):
        send(process.pid, number)
        result = self.finish(process)
        self.wait_until(lambda: not self.survivors())
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])
        return result

    def saved(self):
        return sorted(path.name for path in self.folder.glob("heddle-out/*"))

    def test_while_it_builds_a_source_file(self):
        os.mkfifo(self.folder / "never.h")
        self.write("waits.c", b'#ifdef __OPTIMIZE__\n#include "never.h"\n#endif\n')
        for number, send in (signal.SIGKILL, os.kill), (signal.SIGKILL, os.killpg), (signal.SIGINT, os.killpg):
            process = self.start_alone("test", "waits.c")
            with open(self.folder / "never.h", "w"):  # returns once the compiler reads it
                result = self.kill(process, number, send)
            self.assertEqual(self.saved(), [])
        self.assert_error(result, "the build of waits.c was interrupted")

    def test_while_it_searches_a_source_file(self):
        self.write("busy.c", b"#include <fcntl.h>\n#include <unistd.h>\n"
                   b'int main(void) { if (!fork()) setsid(), creat("ran", 0666), pause(); }\n')
        process = self.start_alone("test", "-j2", "-t", TIMEOUT, "busy.c")
        self.wait_until((self.folder / "ran").exists)
        self.kill(process, send=os.kill)
        self.assertEqual(self.saved(), [])

    def kill_in_each_launch(self, *words):
        """Returns how many launches the command has."""
        for number in range(1, 100):
            for name in "launches", "stalled":
                (self.folder / name).unlink(missing_ok=True)
            process = self.start_alone(*words, STALL_AT=str(number))
            self.wait_until(lambda: (self.folder / "stalled").exists() or process.poll() is not None)
            if process.poll() is not None:
                result = self.finish(process)
                self.assertIn(result.status, (0, 1), result.text)
                return number - 1
            self.kill(process)
            for name in self.saved():
                self.assertEqual(self.heddle("show", f"heddle-out/{name}").stderr, "")

    def test_in_every_phase_of_every_command(self):
        self.build("examples/shop.c")
        script = self.write("staller", STALLER, 0o755)
        self.assertGreaterEqual(self.kill_in_each_launch("test", "-j1", "--seed", 1, script), 4)
        self.assertGreaterEqual(self.kill_in_each_launch("minimize", "heddle-out/staller-1.trace"), 2)
        self.assertGreaterEqual(self.kill_in_each_launch("replay", "heddle-out/staller-1.trace"), 1)
        self.assertGreaterEqual(self.kill_in_each_launch("compare", "-s", "random", "--trials", 1, script), 1)
