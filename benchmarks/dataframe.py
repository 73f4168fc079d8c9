"""`toptag::delphes_frame` beside RDataFrame's own reading, on a sum over constituents."""

from functools import partial
from pathlib import Path

from benchmarks import samples
from benchmarks.baselines import programs
from benchmarks.measuring import in_turns, run_command, show_rates

READERS = {
    "RDataFrame": "ROOT",
    "RDataFrame with libDelphes": "libDelphes",
    "toptag::delphes_frame": "toptag",
}


def compare(tiny: Path, full: Path, count: int) -> None:
    sums = set()

    def rate(reader: str) -> float:
        run = run_command([programs.program("frame_sum"), reader, tiny, full])
        total, seconds = map(float, run.output.split())
        sums.add(total)
        return count / seconds

    rates = in_turns({name: partial(rate, reader) for name, reader in READERS.items()})
    if len(sums) > 1:
        raise RuntimeError(f"The sums differ: {sorted(sums)}")
    title = f"The sum of eflow pT in {count:,} events, which all find to be {sums.pop():,.0f} GeV"
    show_rates(title, "events/s", rates)


def main() -> None:
    compare(samples.events("top", samples.TINY), samples.events("top"), samples.EVENTS["top"])
