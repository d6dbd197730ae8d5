"""The cases that tools/speed.py times."""

import os
from dataclasses import dataclass, replace

from harness import workloads

Command = tuple[str, ...]


@dataclass(frozen=True)
class Case:
    name: str
    what: str
    commands: list[Command]
    baseline: str  # The case that its ratios are to.
    mode: str = "timing"
    isa: str = "sass"
    threads: int = 1
    options: tuple[str, ...] = ()
    vector_target: str = ""
    whole_process: bool = False  # Or only the time in kernels.
    counted: bool = True  # False leaves out --stats, and with it the rate.
    cold_cache: bool = False
    runs: int = 1  # The quickest counts.


def sized(size: str, *programs: str) -> list[Command]:
    return [(program, size) for program in programs]


# Streaming, shared-memory, divergent and irregular: enough to compare two ways of running.
SAMPLE = sized("large", "workloads/saxpy", "workloads/sgemm_tiled", "workloads/mandelbrot", "workloads/spmv_csr")
LARGE = Case("large", "Large workloads", sized("large", *workloads("workloads")), "large")
SMALL = Case("small", "Small workloads", sized("small", *workloads("workloads")), "small", whole_process=True)
FUNCTIONAL = replace(LARGE, name="large-functional", what="Large workloads, functional", mode="functional", runs=5)
TRIVIAL = Case("trivial", "One tiny launch", [("speed/launches", "1")], "trivial", whole_process=True, counted=False)
THRUST = replace(TRIVIAL, name="thrust", what="Start-up of a large Thrust program", commands=[("speed/thrust",)])


def variants(base: Case, commands: list[Command], suffixes: list[str]) -> list[Case]:
    case = replace(base, baseline=base.name, commands=commands)
    changed = {
        "ptx": replace(case, what="PTX", isa="ptx"),
        "functional": replace(case, what="functional", mode="functional"),
        "functional-ptx": replace(case, what="functional, PTX", mode="functional", isa="ptx"),
        "threads": replace(case, what="two threads", threads=2),
        "crowded": replace(case, what="eight threads for each core", threads=8 * len(os.sched_getaffinity(0))),
        "avx2": replace(case, what="AVX2", vector_target="avx2"),
        "trace": replace(case, what="every instruction traced", options=("--trace", "trace.txt")),
        "profile": replace(case, what="per-instruction statistics", options=("--profile",)),
    }
    return [replace(changed[s], name=f"{base.name}-{s}", what=f"{base.what}, {changed[s].what}") for s in suffixes]


CASES = [
    LARGE,
    *variants(LARGE, LARGE.commands, ["threads"]),
    *variants(LARGE, SAMPLE, ["crowded", "ptx", "avx2", "profile"]),
    FUNCTIONAL,
    *variants(FUNCTIONAL, LARGE.commands, ["threads"]),
    *variants(FUNCTIONAL, SAMPLE, ["crowded", "ptx", "avx2"]),
    SMALL,
    *variants(SMALL, SMALL.commands, ["ptx", "functional", "functional-ptx", "threads"]),
    *variants(SMALL, sized("small", "workloads/saxpy", "workloads/mandelbrot"), ["trace"]),
    Case("rabin", "Bundled benchmark", [("rabin",)], "large"),
    Case("storegpu", "Bundled benchmark", [("storegpu",)], "large"),
    Case("string-search", "Bundled benchmark", [("string-search", "0", "12321", "default.txt")], "large"),
    Case("tensor", "Tensor cores", sized("large", "wider/mma_gemm", "wider/wmma_gemm"), "large"),
    Case("divergent", "Divergent loops", sized("large", "wider/ray_march", "wider/random_walk"), "large"),
    Case("atomics", "Global atomics", sized("large", "wider/histogram_global", "wider/hash_table"), "large"),
    Case("one-block", "A kernel of one block", [("speed/one_block",)], "large"),
    Case("spin", "Blocks that spin on a flag", [("speed/spin",)], "large"),
    Case("stream", "16 M elements, streamed: 64 MB of data", [("speed/stream", "16000000")], "large"),
    Case("stream-tenfold", "160 M elements, streamed: 640 MB of data", [("speed/stream", "160000000")], "stream"),
    TRIVIAL,
    replace(TRIVIAL, name="launches", what="100,000 tiny launches", commands=[("speed/launches", "100000")]),
    replace(TRIVIAL, name="transfer", what="Bundled benchmark", commands=[("transfer", "20", "4", "16777216")]),
    THRUST,
    replace(THRUST, name="thrust-cold", what="The same, with an empty decode cache", cold_cache=True),
]
