"""How the program is started and stopped, and what it is given."""

import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path

from harness import HEDDLE, ROOT, TIMEOUT, HeddleTest


def processes_of(binary: Path) -> list[str]:
    found = []
    for link in Path("/proc").glob("[0-9]*/exe"):
        try:
            if link.readlink() == binary:
                found.append(link.parent.name)
        except OSError:
            pass  # it has ended, or is somebody else's
    return found


class Input(HeddleTest):
    def test_every_run_reads_the_same_input(self) -> None:
        result = self.search("-j2", self.build("reader.c"), "hello\n", feed=b"hello\n")
        self.assert_passes(result)
        self.assertEqual(result.summary["schedules"], 200)

    def test_the_trace_holds_the_input(self) -> None:
        line = b"100% \xff\n"
        found = self.search(self.build("reader.c"), os.fsdecode(line), "strict", feed=line)
        self.assert_fails(found, "exit")
        self.assert_fails(self.heddle("replay", found.failure["trace"]), "exit")

    def test_endless_input_is_refused(self) -> None:
        with open("/dev/zero", "rb") as zeros:
            self.assert_error(self.search("wc", "-l", stdin=zeros), "standard input is past the limit")

    def open_pipe(self) -> int:
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        return reader

    def test_an_open_pipe_that_is_not_read(self) -> None:
        self.assert_passes(self.search(self.build("harmless.c"), stdin=self.open_pipe()))

    def test_an_open_pipe_that_stays_silent(self) -> None:
        result = self.search("--patience", "0.1", "cat", stdin=self.open_pipe())
        self.assert_passes(result)
        self.assertIn("standard input stayed silent", result.stdout)

    def test_time_runs_out_while_waiting_for_input(self) -> None:
        result = self.search("--patience", 60, "-t", 2, "cat", stdin=self.open_pipe())
        self.assert_error(result, "no run finished.*waiting for standard input")


class Starting(HeddleTest):
    def test_the_environment_is_the_users(self) -> None:
        self.assert_passes(self.search(self.build("environment.c"), env={"FROM_THE_USER": "1"}))

    def test_a_script_that_execs_the_program(self) -> None:
        self.build("noisy.c")
        script = self.write("wrapper", b'#!/bin/sh\nexec ./noisy "$@"\n', 0o755)
        found = self.search(script, "word")
        self.assert_fails(found, "exit")
        self.assertIn("argument <word>", found.stdout)
        self.assertEqual(self.heddle("minimize", found.failure["trace"]).status, 0)
        self.assert_fails(self.heddle("replay", found.failure["trace"]), "exit")

    def build_library(self, *flags: str) -> Path:
        library = self.build("needs_library.c", "-shared", "-fPIC", *flags)
        return library.rename(self.folder / "liboptional.so")

    def test_libraries_and_symbols_that_are_missing(self) -> None:
        library = self.build_library()
        binary = self.build("needs_library.c", "-DMAIN", str(library), "-Wl,-z,lazy")
        binary = binary.rename(self.folder / "program")
        self.build_library("-DEMPTY")
        self.assert_passes(self.search(binary))
        library.unlink()
        self.assert_error(self.search(binary), "liboptional.so: cannot open")

    def test_an_installation_can_be_moved(self) -> None:
        build = Path(HEDDLE).parent.parent
        subprocess.run(["cmake", "--install", build, "--prefix", self.folder / "first"],
                       check=True, stdout=subprocess.DEVNULL)
        moved = (self.folder / "first").rename(self.folder / "moved: here")
        binary = self.build(ROOT / "examples/shop.c")
        self.assert_fails(self.search(binary, executable=moved / "bin/heddle"), "assertion")


class Stopping(HeddleTest):
    def start_on_a_terminal(self, binary: Path) -> "subprocess.Popen[bytes]":
        """Returns once the live status line shows that schedules have run."""
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        process = self.start("test", "-j2", "-t", TIMEOUT, binary, stderr=terminal,
                             env={**os.environ, "TERM": "xterm"})
        os.close(terminal)
        while not re.search(rb"searching: [1-9]", os.read(screen, 4096)):
            pass
        return process

    def test_interrupts_print_the_summary_and_leave_nothing(self) -> None:
        binary = self.build("harmless.c")
        for number in signal.SIGINT, signal.SIGTERM:
            process = self.start_on_a_terminal(binary)
            process.send_signal(number)
            result = self.finish(process)
            self.assert_passes(result)
            self.assertIn("interrupted", result.stdout)
            self.assertGreater(result.summary["schedules"], 0)
            self.assertEqual(processes_of(binary), [])

    def test_jobs_end_when_heddle_is_killed(self) -> None:
        self.check_that_nothing_outlives_a_kill(self.build("harmless.c"))

    def test_daemons_end_when_heddle_is_killed(self) -> None:
        self.check_that_nothing_outlives_a_kill(self.build("daemon.c"))

    def check_that_nothing_outlives_a_kill(self, binary: Path) -> None:
        process = self.start_on_a_terminal(binary)
        process.kill()
        self.finish(process)
        deadline = time.monotonic() + TIMEOUT
        while processes_of(binary) and time.monotonic() < deadline:
            time.sleep(0.01)
        self.assertEqual(processes_of(binary), [])

    def test_daemons_do_not_outlive_the_search(self) -> None:
        binary = self.build("daemon.c")
        self.assert_passes(self.search("-n", 3, binary))
        self.assertEqual(processes_of(binary), [])
