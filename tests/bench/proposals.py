"""How long a proposal takes in a fresh process: starting, importing, revising and comparing."""

import resource
import statistics
import subprocess
import sys
import time

PROPOSALS = (
    "BONUS from 5",
    "botch @8 x 0.75",
    "botch @8 x 0.5",
    "botch 5@7 = 2%, bonus 10@6 <= 50%",
    "botch x 0.5",
    "botch @8 x 0.1",
    "botch 5@7 = 2%, botch 6@7 = 3%",
    "repair storyteller",
)
ONE = """
import sys
from mushbridge.design.revision import BadChanges, revise, split_changes
from mushbridge.rulebook.compare import compare
from mushbridge.rulebook.library import Library
live = Library().load("newdice")
try:
    revision = revise(live, split_changes(sys.argv[1]), Library().load)
    print(compare(live, revision.ruleset).headline())
except BadChanges:
    print("Refused.")
"""


def spent():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime, time.monotonic()


def main():
    print("Median seconds of 3 runs, and the CPU time as a multiple of the first row's.")
    print(f"{'':36}{'CPU':>6}{'clock':>7}{'ratio':>7}")
    first = None
    for proposal in PROPOSALS:
        runs = []
        for _ in range(3):
            before = spent()
            said = subprocess.check_output([sys.executable, "-c", ONE, proposal], text=True)
            runs.append([end - start for start, end in zip(before, spent(), strict=True)])
        cpu, clock = map(statistics.median, zip(*runs, strict=True))
        first = first or cpu
        print(f"{proposal:36}{cpu:6.2f}{clock:7.2f}{cpu / first:7.1f}  {said.strip()}")


if __name__ == "__main__":
    main()
