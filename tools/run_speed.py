"""Prints what a default run costs: its time, the host's share, and how both grow with the cards.

Usage: run_speed.py ASSAY FAKE_DRIVER_DIRECTORY
"""

import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

CARDS = 8
GIB = 1 << 30
# The fake driver's kernels compute on the host, so they are tiny and then sleep. It has no others.
FAKE_CASES = ["vecadd", "reduction", "stencil2d/fp64", "launch/latency", "--length", "4Ki",
              "--rows", "64", "--cols", "64", "--steps", "1"]


class Cost(NamedTuple):
    status: int
    wall_s: float
    cpu_s: float
    own_bytes: int  # the most that a worker had to itself, pinned memory included
    library_bytes: int  # the most that it had mapped from files, which all workers share


def worker_memory(supervisor: int) -> tuple[int, int]:
    """Returns the own and the file-backed bytes of the supervisor's largest child."""
    largest = (0, 0)
    try:
        for child in Path(f"/proc/{supervisor}/task/{supervisor}/children").read_text().split():
            lines = Path(f"/proc/{child}/status").read_text().splitlines()
            kib = {line.split(":")[0]: int(line.split()[1]) for line in lines if "Rss" in line[:3]}
            own = kib.get("RssAnon", 0) + kib.get("RssShmem", 0)
            largest = max(largest, (1024 * own, 1024 * kib.get("RssFile", 0)))
    except OSError:
        pass  # a process has just ended
    return largest


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(assay: str, arguments: list[str], variables: dict[str, str]) -> Cost:
    start_s, start_cpu_s, memory = time.monotonic(), children_cpu_s(), (0, 0)
    with subprocess.Popen([assay, "run", "--no-save", *arguments], env=os.environ | variables,
                          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            memory = max(memory, worker_memory(process.pid))
            time.sleep(0.01)
    return Cost(process.returncode, time.monotonic() - start_s, children_cpu_s() - start_cpu_s,
                *memory)


def fake_wall_s(assay: str, driver: str, cards: int) -> float:
    path = os.pathsep.join(filter(None, [driver, os.environ.get("LD_LIBRARY_PATH")]))
    # A card of no known model has no expected rates, so nothing is measured again for being slow.
    variables = {"LD_LIBRARY_PATH": path, "FAKE_CUDA_DEVICES": str(cards),
                 "FAKE_CUDA_SLEEP_US": "5000", "FAKE_CUDA_NAME": "Sleeping card"}
    costs = [run(assay, [*FAKE_CASES, "-b", "cuda", "--no-monitor", "-n", "30"], variables)
             for _ in range(3)]
    if any(cost.status for cost in costs):
        sys.exit(f"the run on {cards} fake cards exits with {max(cost.status for cost in costs)}")
    return statistics.median(cost.wall_s for cost in costs)


def show(what: str, figure: float, target: float, unit: str) -> None:
    print(f"{what:44}{figure:6.2f} {unit:4} target {target:g}{'' if figure <= target else ', missed'}")


def main() -> None:
    assay, driver = sys.argv[1], os.path.abspath(sys.argv[2])
    real = run(assay, ["-d", "cuda:0"], {})
    if real.status:
        print(f"a default run on cuda:0 exits with {real.status}, so its figures are left out")
    else:
        show("default run on one card", real.wall_s, 10, "s")
        show("the host's processor time in it", real.cpu_s, 20, "s")
        show("host memory for eight cards, going by one",
             (CARDS * real.own_bytes + real.library_bytes) / GIB, 8, "GiB")
    show("eight fake cards over one, without links",
         fake_wall_s(assay, driver, CARDS) / fake_wall_s(assay, driver, 1), 1.3, "x")


if __name__ == "__main__":
    main()
