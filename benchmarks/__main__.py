"""./run bench [NAME...]"""

import argparse
import os
from importlib import import_module

from toptag._base import instruction_set

SUITES = (
    "simulation",
    "extraction",
    "pile_up",
    "antikt",
    "dataframe",
    "bdt",
    "networks",
    "avx2",
    "gpu",
    "tagging",
    "scale",
    "streaming",
    "stock_cards",
)

parser = argparse.ArgumentParser(prog="./run bench", description="Time toptag beside baselines.")
parser.add_argument("names", nargs="*", help=f"any of: {', '.join(SUITES)} (default: all)")
names = parser.parse_args().names or SUITES
if unknown := set(names) - set(SUITES):
    parser.error(f"unknown benchmark {unknown.pop()}")
print(f"{len(os.sched_getaffinity(0))} cores, {instruction_set()}; median ± half the range\n")
for name in names:
    import_module(f"benchmarks.{name}").main()
