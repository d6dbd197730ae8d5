"""What the tools share: running programs on warpsim, reading recordings, and writing tables into the docs."""

import argparse
import csv
import itertools
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / "tests/programs"
TOLERANCE = 1e-4  # For an `approx` line of a workload's output.
TIMED_OUT = 124

Metrics = dict[str, float]


class Failed(Exception):
    """Something that the user can mend. The message says what."""


@dataclass
class Outcome:
    output: str
    seconds: float
    peak_mb: float
    errors: str


@dataclass
class Launch:
    host_seconds: float
    metrics: Metrics


def execute(command: Sequence[str | Path], folder: Path, timeout: int, variables: Mapping[str, str]) -> Outcome:
    # The user's own WARPSIM_ options would change what is measured.
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("WARPSIM_") or k == "WARPSIM_CACHE_DIR"}
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            ["timeout", "--foreground", "--kill-after=5", str(timeout), *command],
            cwd=folder, env={**inherited, **variables}, stdin=subprocess.DEVNULL, stdout=output, stderr=errors,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        messages = errors.read().decode(errors="replace")
        if process.returncode:
            why = f"ran past {timeout} s" if process.returncode == TIMED_OUT else f"exit status {process.returncode}"
            raise Failed(f"{' '.join(map(str, command))}: {why}\n{messages[-1000:]}")
        return Outcome(output.read().decode(errors="replace"), seconds, usage.ru_maxrss * 1024 / 1e6, messages)


@dataclass
class Build:
    """A build folder, with warpsim and the programs to simulate."""

    folder: Path
    builds: bool
    timeout: int

    @staticmethod
    def add_options(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--build", type=Path, default=ROOT / "build", metavar="FOLDER", help="default: build")
        parser.add_argument("--no-build", action="store_true", help="use the programs as they are")
        parser.add_argument("--timeout", type=int, default=300, metavar="SECONDS", help="for one run (default: 300)")

    @classmethod
    def from_options(cls, options: argparse.Namespace) -> "Build":
        return cls(options.build.resolve(), not options.no_build, options.timeout)

    @property
    def warpsim(self) -> Path:
        return self.folder / "bin/warpsim"

    def program(self, name: str) -> Path:
        """`name` is that of a benchmark, a path such as workloads/saxpy, or an absolute path."""
        path = self.folder / ("tests/programs" if "/" in name else "bin") / name
        if not path.exists():
            raise Failed(f"{path} is not built. Leave out --no-build")
        return path

    def make(self, *targets: str) -> None:
        command: list[str | Path] = ["cmake", "--build", self.folder, "--target", "warpsim", *targets]
        if self.builds and subprocess.run(command).returncode:
            raise Failed(f"cannot build in {self.folder}. Run scripts/test first, which configures the tests")

    def run(self, command: Sequence[str], options: Sequence[str], folder: Path, **variables: str) -> Outcome:
        words: list[str | Path] = [self.warpsim, "run", "--quiet", *options, "--", self.program(command[0])]
        return execute([*words, *command[1:]], folder, self.timeout, variables)

    def simulate(
        self, command: Sequence[str], options: Sequence[str], folder: Path, **variables: str
    ) -> tuple[Outcome, list[Launch]]:
        with tempfile.NamedTemporaryFile(suffix=".json") as stats:
            outcome = self.run(command, [*options, "--stats", stats.name], folder, **variables)
            kernels = json.loads(Path(stats.name).read_text())["kernels"]
        return outcome, [Launch(kernel["host_seconds"], kernel["metrics"]) for kernel in kernels]


def workloads(folder: str) -> list[str]:
    """The programs of a folder under tests/programs, in order, each as FOLDER/NAME."""
    return sorted(f"{folder}/{source.stem}" for source in (PROGRAMS / folder).glob("*.cu"))


def read_csv(path: Path) -> list[dict[str, str]]:
    with open(path) as file:
        return list(csv.DictReader(file))


def recorded_launches(workload: str, size: str, gpu: str = "h100") -> list[dict[str, str]]:
    path = PROGRAMS / workload
    return [row for row in read_csv(path.parent / f"{gpu}.csv") if (row["workload"], row["size"]) == (path.name, size)]


def same_line(got: str, want: str) -> bool:
    if not want.startswith("approx ") or got.split()[:-1] != want.split()[:-1]:
        return got == want
    return math.isclose(float(got.split()[-1]), float(want.split()[-1]), rel_tol=TOLERANCE)


def check_output(workload: str, size: str, lines: Iterable[str]) -> None:
    path = PROGRAMS / workload
    expected = (path.parent / "expected" / f"{path.name}.{size}.txt").read_text().splitlines()
    for got, want in itertools.zip_longest(lines, expected, fillvalue="(no line)"):
        if not same_line(got, want):
            raise Failed(f"{workload} {size} printed {got!r}, and the GPU {want!r}")


def write_search_texts(folder: Path) -> None:
    subprocess.run([ROOT / "recordings/benchmarks/make-texts"], cwd=folder, check=True)


def table(rows: Sequence[Sequence[str]], text_columns: int = 1) -> str:
    header, *body = rows
    rule = ["---" if column < text_columns else "--:" for column in range(len(header))]
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *body])


def rewrite_section(page: Path, parts: Iterable[str], option: str = "") -> None:
    """Replace what stands between the running tool's two marks, and keep the rest of the page."""
    begin, end = f"<!-- tools/{Path(sys.argv[0]).name}{option} writes from here -->", "<!-- to here -->"
    before, _, rest = page.read_text().partition(begin)
    if end not in rest:
        raise Failed(f"{page} needs a line {begin} and, after it, a line {end}")
    page.write_text(before + "\n".join([begin + "\n", *parts, end]) + rest.partition(end)[2])


def run_tool(main: Callable[[], None]) -> None:
    try:
        main()
    except (Failed, OSError) as error:
        sys.exit(f"{Path(sys.argv[0]).name}: {error}")
