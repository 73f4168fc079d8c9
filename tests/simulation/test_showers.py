import gzip
import subprocess

import numpy as np
import pytest
import uproot

import toptag
from tests.reference.lhe_writer import XSEC, weight_of
from tests.support import TOP_JET_MASS, WINDOW, flat
from toptag.evaluation.variations import hard_process
from toptag.jets.pool import Pool
from toptag.simulation import programs, pythia
from toptag.simulation.detector import stock_card, write_card
from toptag.simulation.sample import Sample, Shard, plan_shards
from toptag.simulation.shard import ShardJob
from toptag.studies.card import read_card
from toptag.studies.datasets import jet_files
from toptag.studies.plan import StudyPlan

PARTICLE_LEAVES = ["PID", "Status", "Charge", "M1", "M2", "D1", "D2", "Px", "E", "Mass", "X", "T"]


def leaves(path, names):
    with uproot.open(path) as file:
        return [flat(file["Delphes"][name].array()) for name in names]


def test_our_program_makes_the_events_of_delphes_pythia8(tmp_path):
    card = stock_card("ATLAS")
    ours = toptag.generate(
        "top",
        pt=(550, 650),
        events=40,
        seed=4,
        card=card,
        hard_range="paper",
        output=tmp_path / "ours.root",
    )
    sample, [shard] = Sample("top", (550, 650), card, hard_range="paper"), plan_shards(40, 4)
    (tmp_path / "commands").write_text(pythia.commands(sample, shard))
    stock = ["DelphesPythia8", write_card(sample, shard.seed, tmp_path), "commands", "stock.root"]
    subprocess.run(stock, cwd=tmp_path, check=True, capture_output=True)
    names = [
        *(
            f"Particle.{leaf}"
            for leaf in [
                "PID",
                "Status",
                "Charge",
                "M1",
                "M2",
                "D1",
                "D2",
                "Px",
                "E",
                "Mass",
                "X",
                "T",
            ]
        ),
        *("Event.Number", "Event.Weight", "Event.X1", "Event.Scale", "Tower.ET", "EFlowTrack.PT"),
        *("EFlowTrack.D0", "EFlowPhoton.Eta", "Jet.PT", "Jet.BTag", "Jet.Flavor", "MissingET.MET"),
    ]
    for name, first, second in zip(
        names, leaves(ours.path, names), leaves(tmp_path / "stock.root", names), strict=True
    ):
        np.testing.assert_array_equal(first, second, err_msg=name)


def test_the_default_card_changes_only_the_small_jets(tmp_path):
    """Later events differ by chance, since a dropped module no longer draws random numbers."""
    names = ["Tower.ET", "EFlowTrack.PT", "EFlowPhoton.ET", "EFlowNeutralHadron.ET"]
    files = [
        toptag.generate(
            "top", pt=(550, 650), events=1, seed=4, card=card, output=tmp_path / f"{index}.root"
        ).path
        for index, card in enumerate((None, stock_card("ATLAS")))
    ]
    np.testing.assert_equal(leaves(files[0], names), leaves(files[1], names))


@pytest.mark.parametrize("process", ["top", "qcd"])
def test_herwig(events, tmp_path, process):
    made = toptag.generate(
        process,
        pt=(550, 650),
        events=160,
        seed=1,
        shower="herwig",
        hard_range="paper",
        output=tmp_path / "e.root",
    )
    assert made.count == len(set(leaves(made.path, ["Event.X1"])[0])) == 160
    assert made.xsec == pytest.approx(
        toptag.info(events[process])["generation"]["xsec_pb"], rel=0.4
    )
    jets = toptag.extract(made, label=process, pt=WINDOW, output=tmp_path / "j.root")
    assert len(jets) > 100
    if process == "top":
        assert len(jets.tops["pt"]) == 320
        assert np.median(jets["mass"][jets["contained"]]) == pytest.approx(TOP_JET_MASS, abs=10)
    else:
        assert np.median(jets["mass"]) < 100
        assert set(np.abs(leaves(made.path, ["Event.ID1"])[0])) <= {1, 2, 3, 4, 21}


def test_herwig_follows_its_seed(tmp_path):
    options = {"pt": (550, 650), "events": 5, "shower": "herwig"}
    first, again, other = (
        leaves(
            toptag.generate("qcd", seed=seed, output=tmp_path / name, **options).path, ["Tower.ET"]
        )[0].tolist()
        for name, seed in (("a", 1), ("b", 1), ("c", 2))
    )
    assert first == again != other


def test_both_showers_take_an_lhe_file(lhe_file, trained, jets, tmp_path):
    showered = {}
    for shower in ("pythia", "herwig"):
        made = toptag.generate(
            "top", lhe=lhe_file, shower=shower, seed=1, output=tmp_path / f"{shower}.root"
        )
        assert (made.count, made.xsec) == (120, XSEC)
        [weights] = leaves(made.path, ["Event.Weight"])
        np.testing.assert_allclose(
            weights / weights[1], [weight_of(n) / weight_of(1) for n in range(120)], 1e-5
        )
        top = showered[shower] = toptag.extract(
            made, label="top", pt=WINDOW, output=tmp_path / shower
        )
        assert top["contained"].mean() > 0.5
        assert np.median(top["mass"][top["contained"]]) == pytest.approx(TOP_JET_MASS, abs=10)
    results = toptag.evaluate(
        trained("bdt-calo"),
        [showered["pythia"], jets[1]],
        variations={"same": showered["herwig"], "other": jets[0]},
    )
    assert [each.hard_process for each in results.variations.values()] == ["shared", "separate"]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda text: text[: len(text) // 2], {}, "truncated"),
        (lambda text: text.replace("0 = ickkw", "1 = ickkw"), {}, "jet merging"),
        (lambda text: "pt,eta\n", {}, "not an LHE file"),
        (lambda text: text, {"events": 121}, "only 120 events"),
        (lambda text: text, {"energy": 14}, "at 13 TeV"),
        (lambda text: text, {"energy": 13000}, "at 13 TeV, not 13000 TeV"),
        (lambda text: text.replace("\n21 -1", "\nxx -1"), {}, "event 1 is damaged"),
        (lambda text: text.replace("\n21 -1", "\n2 -1"), {"events": 10}, "Pythia made 0 of 10"),
    ],
)
def test_bad_lhe_files(lhe_file, tmp_path, change, options, message):
    (tmp_path / "x.lhe").write_text(change(gzip.decompress(lhe_file.read_bytes()).decode()))
    with pytest.raises(toptag.Error, match=message):
        toptag.generate("top", lhe=tmp_path / "x.lhe", output=tmp_path / "e.root", **options)
    assert [path.name for path in tmp_path.iterdir()] == ["x.lhe"]


def test_a_silent_program_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(programs, "SILENCE_SECONDS", 0.3)
    with (
        pytest.raises(toptag.Error, match=r"silence.*\n.*last words"),
        programs.Programs() as running,
    ):
        ShardJob(Sample("top", (550, 650)), Shard(1, 1), tmp_path, running).generate(
            ["sh", "-c", "echo last words; exec sleep 100"], r"(\d+)"
        )


@pytest.mark.slow
@pytest.mark.parametrize("process", ["top", "qcd"])
def test_both_showers_of_a_study_start_from_the_same_hard_events(tmp_path, process):
    (tmp_path / "card.toml").write_text(
        """
        simulation = { hard_range = "window", shared_hard_events = true, shard_events = 100 }
        [[bins]]
        pt = [700, 900]
        imported.default = "default"
        test = { top = 30, qcd = 30 }
        herwig = { top = 10, qcd = 10 }
        """
    )
    [part] = StudyPlan(read_card(tmp_path / "card.toml"), tmp_path).bins
    (tmp_path / "steps").mkdir()
    pools = []
    for role in ("test", "herwig"):
        dataset = part.datasets[role][process == "qcd"]
        for step in dataset.steps():
            step.run()
        pools.append(Pool.open(jet_files([dataset])))
    assert hard_process(*pools) == "shared"
    assert [pool.parts[0].record.inputs[0].generation["shower"] for pool in pools] == [
        "pythia",
        "herwig",
    ]
    _, *rows = np.intersect1d(*(pool["entry"] for pool in pools), return_indices=True)
    turns = np.subtract(*(pool["phi"][own] for pool, own in zip(pools, rows, strict=True)))
    # The leading jet is either of two that are back to back.
    assert len(turns) > 25
    assert np.median(abs(np.sin(turns))) < 0.2
