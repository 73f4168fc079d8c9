"""BDT scoring beside TMVA::Reader."""

from benchmarks import samples
from benchmarks.baselines.programs import tmva_reader
from benchmarks.measuring import in_turns, seconds_of, show_rates
from toptag._core import Bdt


def compare(name: str) -> None:
    tagger, jets = samples.tagger(name), samples.jets("qcd")
    xml = tagger.path / "bdt.xml"
    bdt = Bdt(xml)
    inputs = jets.matrix(bdt.inputs)
    tagger.score(jets)  # The columns are in memory for all contenders.
    count = len(jets)
    rates = in_turns(
        {
            "TMVA::Reader": lambda: count / tmva_reader(xml, bdt.inputs, inputs)[1],
            "toptag, Tagger.score": lambda: (
                count / seconds_of(lambda: tagger.score(jets, threads=1))
            ),
            "toptag, one jet a call": lambda: (
                count / seconds_of(lambda: [bdt.score(row) for row in inputs[:, None]])
            ),
        }
    )
    show_rates(f"{name} on {count:,} jets, one core", "jets/s", rates)


def main() -> None:
    for name in ("bdt-calo", "bdt-trck"):
        compare(name)
