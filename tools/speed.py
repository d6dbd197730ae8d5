#!/usr/bin/env python3
"""Time warpsim in each way that it is run. A run of every case rewrites the tables in docs/performance.md."""

import argparse
import fnmatch
import os
import re
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import geometric_mean, mean

from harness import ROOT, Build, Failed, Metrics, Outcome, check_output, execute, recorded_launches, rewrite_section
from harness import run_tool, table, write_search_texts
from speed_cases import CASES, FUNCTIONAL, LARGE, SMALL, Case, Command

PAGE = ROOT / "docs/performance.md"
INSTRUCTIONS = "smsp__inst_executed.sum"
PROJECTED_CORES = 16
PEER = replace(SMALL, name="peer", what="The other simulator, small workloads", baseline="small-ptx")


@dataclass
class Timing:
    outcome: Outcome
    seconds: float  # In kernels, or of the whole process, as the case says.
    instructions: float
    counters: list[Metrics]

    @property
    def rate(self) -> float:
        return self.instructions / self.seconds

    @property
    def serial_share(self) -> float:
        launches = re.findall(r"took (\S+) s, of which (\S+) s are serial", self.outcome.errors)
        return sum(float(serial) for _, serial in launches) / sum(float(whole) for whole, _ in launches)


Timings = dict[Command, Timing]
Results = dict[str, Timings]


def is_recorded(command: Command) -> bool:
    return command[0].startswith(("workloads/", "wider/"))


def recorded_instructions(command: Command) -> float:
    return sum(float(row[INSTRUCTIONS]) for row in recorded_launches(command[0], command[1]))


def time_warpsim(build: Build, case: Case, command: Command, folder: Path) -> Timing:
    options = ["--mode", case.mode, "--isa", case.isa, "--threads", str(case.threads), *case.options]
    options += [] if case.whole_process else ["--serial-time"]
    variables = {"WARPSIM_VECTOR_TARGET": case.vector_target} if case.vector_target else {}
    if case.cold_cache:
        variables["WARPSIM_CACHE_DIR"] = tempfile.mkdtemp(dir=folder)
    if not case.counted:
        outcome = build.run(command, options, folder, **variables)
        return Timing(outcome, outcome.seconds, 0, [])
    outcome, launches = build.simulate(command, options, folder, **variables)
    instructions = sum(launch.metrics[INSTRUCTIONS] for launch in launches)
    if is_recorded(command):
        check_output(command[0], command[1], outcome.output.splitlines())
        instructions = recorded_instructions(command)
    seconds = outcome.seconds if case.whole_process else sum(launch.host_seconds for launch in launches)
    return Timing(outcome, seconds, instructions, [launch.metrics for launch in launches])


def fill_decode_cache(build: Build, cases: list[Case], folder: Path) -> None:
    shortest: dict[tuple[str, str], Command] = {}
    for case in cases:
        for command in case.commands:
            shortest.setdefault((command[0], case.isa), (command[0], "small") if is_recorded(command) else command)
    for (_, isa), command in shortest.items():
        build.run(command, ["--mode", "functional", "--isa", isa, "--threads", "1"], folder)


def time_case(build: Build, case: Case, folder: Path, results: Results) -> Timings:
    timings = {
        command: min((time_warpsim(build, case, command, folder) for _ in range(case.runs)), key=lambda t: t.seconds)
        for command in case.commands
    }
    if case.threads > 1 or case.vector_target:
        for command, baseline in results.get(case.baseline, {}).items():
            if command in timings and timings[command].counters != baseline.counters:
                raise Failed(f"{' '.join(command)} has other counters in {case.name} than in {case.baseline}")
    return timings


def time_peer(build: Build, library: Path, config: Path, commands: list[Command]) -> Timings:
    """A program that fails there, or prints a wrong result, is reported and left out."""
    cuda = library.suffix[1:]
    build.make(f"peer-programs-{cuda}")
    search_path = os.pathsep.join(filter(None, [str(library.parent), os.environ.get("LD_LIBRARY_PATH")]))
    timings = {}
    for command in commands:
        program = build.program(f"peer-{cuda}/{Path(command[0]).name}")
        with tempfile.TemporaryDirectory() as folder:
            shutil.copytree(config, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
            os.chmod(folder, 0o700)
            try:
                outcome = execute([program, command[1]], Path(folder), build.timeout, {"LD_LIBRARY_PATH": search_path})
                check_output(command[0], command[1], re.findall(r"^(?:exact|approx) .*", outcome.output, re.MULTILINE))
                timings[command] = Timing(outcome, outcome.seconds, recorded_instructions(command), [])
            except Failed as error:
                print(f"The other simulator failed: {error}")
    if not timings:
        raise Failed(f"no program ran correctly on {library}")
    return timings


def ratio(timings: Timings, baseline: Timings, figure: Callable[[Timing], float]) -> float:
    """Of geometric means, over the commands that both ran if there are any."""
    shared = timings.keys() & baseline.keys()
    ours, theirs = ([figure(side[command]) for command in shared or side] for side in (timings, baseline))
    return geometric_mean(ours) / geometric_mean(theirs)


def digits(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def row(case: Case, results: Results) -> list[str]:
    timings, baseline = results[case.name], results.get(case.baseline)

    def cells(figure: Callable[[Timing], float], combine: Callable[[list[float]], float]) -> list[str]:
        value = digits(combine([figure(timing) for timing in timings.values()]))
        return [f"{value} ({digits(ratio(timings, baseline, figure))}x)" if baseline else value]

    rates = ["", ""]
    if case.counted:
        rates = cells(lambda t: t.rate / 1e6, geometric_mean) + [digits(min(t.rate for t in timings.values()) / 1e6)]
    costs = cells(lambda t: t.seconds, geometric_mean) + cells(lambda t: t.outcome.peak_mb, max)
    return [f"`{case.name}`", case.what, f"`{case.baseline}`" if baseline else "", str(len(timings)), *rates, *costs]


def case_table(cases: list[Case], results: Results) -> str:
    header = ["Case", "What", "Ratios to", "Programs", "M instructions/s", "Slowest", "Seconds", "Peak MB"]
    return table([header, *(row(case, results) for case in cases)], text_columns=3)


def workload_table(results: Results) -> str:
    names = ["large", "large-functional", "small", "small-ptx", *(["peer"] if "peer" in results else [])]
    columns = [{command[0]: timing for command, timing in results[name].items()} for name in names]
    rows = [
        [Path(program).name, *(digits(column[program].rate / 1e6) if program in column else "" for column in columns)]
        for program, _ in LARGE.commands
    ]
    return table([["M instructions/s", *(f"`{name}`" for name in names)], *rows])


def scaling_table(results: Results) -> str:
    rows = [["Case", "Two threads against one", "Serial share", "Largest", f"Projection for {PROJECTED_CORES} cores"]]
    for case in (LARGE, FUNCTIONAL):
        speedup = ratio(results[f"{case.name}-threads"], results[case.name], lambda timing: timing.rate)
        shares = [timing.serial_share for timing in results[case.name].values()]
        projection = geometric_mean(1 / (share + (1 - share) / PROJECTED_CORES) for share in shares)
        figures = [f"{speedup:.2f}x", f"{mean(shares):.1%}", f"{max(shares):.1%}", f"{projection:.1f}x"]
        rows.append([f"`{case.name}`", *figures])
    return table(rows)


def processor(field: str) -> str:
    found = re.search(rf"^{field}\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return found[1] if found else "unknown"


def describe_host() -> str:
    vectors = "with" if "avx512f" in processor("flags").split() else "without"
    return f"The host is {len(os.sched_getaffinity(0))} cores of: {processor('model name')}, {vectors} AVX-512.\n"


def select(patterns: list[str], programs: list[str] | None) -> list[Case]:
    for pattern in patterns:
        if not fnmatch.filter([case.name for case in CASES], pattern):
            raise Failed(f"no case is named {pattern}. The cases are: {' '.join(case.name for case in CASES)}")
    cases = [case for case in CASES if not patterns or any(fnmatch.fnmatch(case.name, p) for p in patterns)]
    for program in programs or []:
        if all(Path(command[0]).name != program for case in cases for command in case.commands):
            raise Failed(f"none of these cases runs a program named {program}")
    flags = processor("flags").split()
    cases = [
        replace(case, commands=[c for c in case.commands if not programs or Path(c[0]).name in programs])
        for case in cases
        if not case.vector_target or case.vector_target in flags
    ]
    return [case for case in cases if case.commands]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Cases: {' '.join(case.name for case in CASES)}")
    parser.add_argument("cases", nargs="*", metavar="CASE", help="only these; a name may hold *")
    parser.add_argument("--only", nargs="+", metavar="PROGRAM", help="only these programs of each case")
    parser.add_argument("--peer-libcudart", type=Path, metavar="FILE", help="another simulator's libcudart.so.12 or 13")
    parser.add_argument("--peer-config", type=Path, metavar="FOLDER", help="what it needs in its working directory")
    Build.add_options(parser)
    options = parser.parse_args()
    if bool(options.peer_libcudart) != bool(options.peer_config):
        parser.error("--peer-libcudart and --peer-config go together")
    if library := options.peer_libcudart:
        if library.name not in ("libcudart.so.12", "libcudart.so.13") or not library.is_file():
            parser.error(f"{library} must be a file, or a link to one, named libcudart.so.12 or libcudart.so.13")
        if not options.peer_config.is_dir():
            parser.error(f"{options.peer_config} must be a folder, such as the one that holds gpgpusim.config")
    return options


def main() -> None:
    options = parse_options()
    cases = select(options.cases, options.only)
    peer_commands = [command for case in cases if case.name == PEER.baseline for command in case.commands]
    if options.peer_libcudart and not peer_commands:
        raise Failed(f"the other simulator is timed against the case {PEER.baseline}, so name that too")
    build = Build.from_options(options)
    build.make("workload-programs", "wider-programs", "speed-programs", "benchmarks/all")

    results: Results = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_search_texts(folder)
        fill_decode_cache(build, cases, folder)
        for case in cases:
            results[case.name] = time_case(build, case, folder, results)
            print(f"{case.name}: {sum(t.outcome.seconds for t in results[case.name].values()):.2f} s", flush=True)
    if options.peer_libcudart:
        results[PEER.name] = time_peer(build, options.peer_libcudart.absolute(), options.peer_config, peer_commands)
        cases.append(PEER)

    print("", case_table(cases, results), sep="\n", end="")
    if not options.cases and not options.only:
        tables = [case_table(cases, results), workload_table(results), scaling_table(results)]
        rewrite_section(PAGE, [describe_host(), *tables])


if __name__ == "__main__":
    run_tool(main)
