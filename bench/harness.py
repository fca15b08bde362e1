"""What the benchmarks share: building programs, running heddle and printing tables."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, Iterable

BENCH = Path(__file__).resolve().parent
HEDDLE = os.path.abspath(os.environ.get("HEDDLE", BENCH.parent / "build/bin/heddle"))

_folder = tempfile.TemporaryDirectory(prefix="heddle-bench-")
WORK = Path(_folder.name)


def build(source: str, *flags: str, instrumented: bool = False) -> Path:
    """Compiles a file named from bench/."""
    language = "c++" if source.endswith(".cpp") else "cc"
    compiler = [HEDDLE, language] if instrumented else [language]
    binary = Path(tempfile.mkdtemp(dir=WORK)) / Path(source).stem
    subprocess.run([*compiler, "-O2", "-g", "-pthread", str(BENCH / source), *flags, "-o", str(binary)],
                   check=True)
    return binary


def heddle(command: str, *words: object) -> dict[str, Any]:
    """The JSON summary, with the `wall` seconds and the `peak_bytes` of the largest process."""
    summary, peak = WORK / "summary.json", WORK / "peak"
    # A direct child of Python's would start with Python's own peak.
    meter = ["time", "--quiet", "--format", "%M", "--output", str(peak)]
    started = time.perf_counter()
    subprocess.run([*meter, HEDDLE, command, "--json", str(summary), *map(str, words)], cwd=WORK,
                   stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    wall = time.perf_counter() - started
    return {**json.loads(summary.read_text()), "wall": wall, "peak_bytes": int(peak.read_text()) * 1024}


def rate(*words: object, seconds: float = 1) -> float:
    """Schedules per second of a search that must pass, start-up included."""
    summary = heddle("test", "-t", seconds, *words)
    assert summary["verdict"] in ("pass", "verified"), summary
    return float(summary["schedules"] / summary["wall"])


def print_table(header: list[str], rows: Iterable[list[object]]) -> None:
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
