"""What LHE files need: their cross section, their weights, their matching, or a refusal."""

import gzip
import re

import numpy as np
import pytest
import uproot

import toptag
from tests.support import flat
from toptag.simulation import herwig, pythia
from toptag.simulation.lhe import LheFile
from toptag.simulation.matching import Matching
from toptag.simulation.sample import Sample, Shard

POWHEG = "<!--\nfile generated with POWHEG-BOX-V2\n-->"
FOR_PYTHIA, FOR_HERWIG = " PYTHIA8 = parton_shower ! a comment", " HERWIGPP = parton_shower"
# Each particle has its PDG code, status, first mother and colour.
TOPS = [(6, 1, 1, 501), (-6, 1, 1, 502)]
GLUON = (21, 1, 1, 503)


def sketch(folder, header="", *, strategy=-4, xsecs=(2.0,), events=((2.0, 1, TOPS),), beam=2212):
    """A file with no momenta, of events given as weight, process and outgoing particles."""
    lines = ["<LesHouchesEvents>", header, "<init>"]
    lines += [f"{beam} 2212 6500 6500 0 0 0 0 {strategy} {len(xsecs)}"]
    lines += [f"{xsec} 0 1 {process}" for process, xsec in enumerate(xsecs, 1)] + ["</init>"]
    for weight, process, outgoing in events:
        lines += ["<event>", f"{2 + len(outgoing)} {process} {weight} 100 0.0078 0.1"]
        for pid, status, mother, colour in [(21, -1, 0, 501)] * 2 + outgoing:
            lines.append(f"{pid} {status} {mother} {mother} {colour} 0 0 0 0 0 0 0 9")
        lines.append("</event>")
    (folder / "x.lhe").write_text("\n".join([*lines, "</LesHouchesEvents>\n"]))
    return folder / "x.lhe"


def edited(path, change):
    path.write_bytes(change(path.read_text()).encode())
    return path


def weighted(*weights, process=1):
    return [(weight, process, TOPS) for weight in weights]


def with_gluons(*counts):
    return [(2.0, 1, TOPS + [GLUON] * count) for count in counts]


@pytest.mark.parametrize(
    ("header", "strategy", "xsecs", "events", "expected"),
    [
        (POWHEG, -4, [-1], weighted(30, -10, 40), 20),
        ("", 4, [0], weighted(1, 3), 2),
        ("", -4, [2.1], weighted(3, 3, 3, -3), 2.1),
        ("", 4, [7], weighted(2, 2.1, 1.9), 2),
        ("", 4, [6], weighted(2, 2, 2), 6),
        ("", -4, [7], weighted(1, 1, 1), 7),
        ("sum = event_norm", -4, [7], weighted(0.07, 0.07), 7),
        ("average = event_norm", -4, [3, 4], weighted(7) + weighted(7, process=2), 7),
        ("bias = event_norm", -4, [900], weighted(1, 3), 2),
        ("", 3, [3, 4], weighted(0.5) + weighted(0.5, process=2), 7),
        ("", -3, [7], weighted(1, -1, 1), 7),
        ("", 2, [7], weighted(10, 11), 7),
        ("", 1, [0, 0], weighted(1, 3) + weighted(5, process=2), 7),
    ],
)
def test_cross_sections(tmp_path, header, strategy, xsecs, events, expected):
    path = sketch(tmp_path, header, strategy=strategy, xsecs=xsecs, events=events)
    assert LheFile.scan(path).xsec == pytest.approx(expected)


def test_weights_that_count_their_trials(tmp_path):
    path = sketch(tmp_path, strategy=3, xsecs=[1], events=weighted(30, 50))
    edited(path, lambda text: text.replace("<event>", "<event trials='4'>"))
    assert LheFile.scan(path).xsec == pytest.approx(10)


@pytest.mark.parametrize(("strategy", "shares"), [(1, [2, 5]), (-2, [1, 9])])
def test_unmixed_processes_get_their_shares(tmp_path, strategy, shares):
    events = weighted(1, 3, 2) + weighted(5, process=2)
    source = LheFile.scan(sketch(tmp_path, strategy=strategy, xsecs=shares, events=events))
    source.divide([(tmp_path / "shard.lhe", 4)])
    weights = re.findall(r"<event>\n\d+ \d+ (\S+)", (tmp_path / "shard.lhe").read_text())
    first, second = np.split(np.array(weights, float), [3])
    np.testing.assert_allclose([first.sum() / 4, second.sum() / 4], shares)
    np.testing.assert_allclose(first / first[0], [1, 3, 2])


DECAYED_TOP = [(6, 2, 1, 501), (5, 1, 3, 501), (24, 1, 3, 0), TOPS[1]]
RADIATING_TOP = [*DECAYED_TOP, (21, 1, 3, 503)]
SINGLE_TOP = [TOPS[0], (1, 1, 1, 502)]


@pytest.mark.parametrize(
    ("header", "events", "expected"),
    [
        ("-1.0 = ktdurham\n0 = ickkw\n# 1 = ickkw", with_gluons(2, 2), Matching("none")),
        ("", [(2, 1, each) for each in (TOPS, DECAYED_TOP, SINGLE_TOP)], Matching("none")),
        ("output ttbar_like_powheg", with_gluons(0), Matching("none")),
        (f"{POWHEG}\nLOevents 1", with_gluons(0), Matching("none")),
        (f"{POWHEG}\n#LOevents 1", with_gluons(1, 0), Matching("POWHEG")),
        (
            f"# HERWIG6 = parton_shower\n{FOR_PYTHIA}",
            with_gluons(2, 1),
            Matching("MC@NLO", "pythia", 3),
        ),
        (FOR_HERWIG, [(2, 1, DECAYED_TOP), *with_gluons(1)], Matching("MC@NLO", "herwig", 2)),
    ],
)
def test_the_matching_is_recognised(tmp_path, header, events, expected):
    assert LheFile.scan(sketch(tmp_path, header, events=events)).matching == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"header": "0 = ickkw", "events": with_gluons(0, 1, 2)}, "merging.*0 to 2 light partons"),
        ({"events": with_gluons(1, 0)}, "merging.*neither POWHEG nor MC@NLO"),
        ({"header": FOR_PYTHIA, "events": with_gluons(0, 1, 2)}, "jet merging"),
        ({"header": "1\t= ickkw"}, "MLM"),
        ({"header": f"{FOR_PYTHIA}\n 3 = ickkw ! FxFx is 3"}, r"\(FxFx"),
        ({"header": "-1 = ickkw"}, "jet veto"),
        ({"header": "0 = ickkw\n3d1 = ktdurham"}, "CKKW-L"),
        ({"header": "30.0 = ptlund"}, "CKKW-L"),
        ({"header": f"{FOR_PYTHIA}\nTrue = MCatNLO_DELTA"}, "MC@NLO-Delta"),
        ({"header": "HERWIG6 = parton_shower"}, "shower HERWIG6"),
        ({"header": FOR_HERWIG}, "--shower herwig"),
        ({"header": POWHEG, "events": [(2, 1, RADIATING_TOP)]}, "radiate in decays"),
        ({"beam": -11}, "lepton beam"),
        ({"beam": 1000822080}, "particle 1000822080"),
        ({"header": "2 = lpp1"}, "lpp"),
        ({"strategy": 3, "xsecs": [-1]}, "give a cross section"),
        ({"strategy": 2, "events": weighted(2) + weighted(2, process=5)}, "lacks the process 5"),
        ({"strategy": 7}, "no valid init block"),
        ({"events": weighted(2, "NaN")}, "event 2 is damaged"),
        ({"events": []}, "no events"),
    ],
)
def test_unsupported_files_are_refused_by_name(tmp_path, options, message):
    with pytest.raises(toptag.Error, match=f"x.lhe: .*{message}"):
        toptag.generate("top", lhe=sketch(tmp_path, **options), output=tmp_path / "e.root")
    assert [path.name for path in tmp_path.iterdir()] == ["x.lhe"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text * 2, "joined end to end"),
        (lambda text: text.replace("<event>", "<eventgroup>\n<event>"), "fixed-order"),
        (lambda text: text.replace("</event>", "#aMCatNLO 1 5\n</event>"), "original header"),
        (lambda text: text.replace("</event>\n<event>", "<event>"), "event 1 is damaged"),
        (lambda text: text.replace("<event>\n4", "<event>\n5"), "event 1 is damaged"),
    ],
)
def test_misleading_text_is_refused(tmp_path, change, message):
    with pytest.raises(toptag.Error, match=message):
        LheFile.scan(edited(sketch(tmp_path, events=weighted(2, 2)), change))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "  \n\n\t"),
        lambda text: text.replace("<event>", "# a comment\n<event npLO=' -1 '>"),
        lambda text: text + " #Random number generator exit values: 1 2\n",
    ],
)
def test_layout_does_not_matter(tmp_path, change):
    found = LheFile.scan(edited(sketch(tmp_path, FOR_PYTHIA, events=with_gluons(0, 1)), change))
    assert (found.events, found.xsec, found.energy) == (2, 2, pytest.approx(13))
    assert found.matching == Matching("MC@NLO", "pythia", 2)


def test_mcatnlo_gets_the_shower_that_was_subtracted(tmp_path):
    def sample(header, shower):
        return Sample("top", None, shower=shower, lhe=LheFile.scan(sketch(tmp_path, header)))

    lines = pythia.commands(sample(FOR_PYTHIA, "pythia"), Shard(1, 1)).splitlines()
    assert {"TimeShower:globalRecoil = on", "TimeShower:nPartonsInBorn = 2"} < set(lines)
    assert "LongTransBoost" in herwig.commands(sample(FOR_HERWIG, "herwig"))
    assert "LongTransBoost" not in herwig.commands(sample(POWHEG, "herwig"))


def real_events(lhe_file, folder, *replacements):
    text = gzip.decompress(lhe_file.read_bytes()).decode()
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    (folder / "x.lhe").write_text(text)
    return folder / "x.lhe"


SCALE = 15


def showered_from_scale(lhe_file, folder, header, shower):
    """The recorded matching and the particles, of events whose scale is SCALE."""
    path = real_events(
        lhe_file, folder, ("<header>", f"<header>\n{header}"), (" 600 0.0078", f" {SCALE} 0.0078")
    )
    made = toptag.generate(
        "top", lhe=path, events=30, shower=shower, seed=1, output=folder / "e.root"
    )
    with uproot.open(made.path) as file:
        leaves = ("PID", "Status", "Px", "Py", "PT")
        particles = {leaf: file["Delphes"][f"Particle.{leaf}"].array() for leaf in leaves}
    return toptag.info(made)["generation"]["matching"], particles


@pytest.mark.parametrize(
    ("header", "matching"), [("", "none"), (POWHEG, "POWHEG"), (FOR_PYTHIA, "MC@NLO")]
)
def test_pythia_radiates_below_the_scale_of_nlo_events(lhe_file, tmp_path, header, matching):
    recorded, particles = showered_from_scale(lhe_file, tmp_path, header, "pythia")
    hardest = flat(particles["PT"][particles["Status"] == 43][:, :1]).max()  # Off the beams.
    assert recorded == matching
    assert hardest > 1.5 * SCALE if matching == "none" else SCALE / 2 < hardest < 1.1 * SCALE


@pytest.mark.parametrize(("header", "matching"), [(POWHEG, "POWHEG"), (FOR_HERWIG, "MC@NLO")])
def test_herwig_radiates_below_the_scale_of_nlo_events(lhe_file, tmp_path, header, matching):
    recorded, particles = showered_from_scale(lhe_file, tmp_path, header, "herwig")
    pid, px, py = (particles[leaf] for leaf in ("PID", "Px", "Py"))
    recoil = np.hypot(*(np.array(p[pid == 6][:, -1] + p[pid == -6][:, -1]) for p in (px, py)))
    assert recorded == matching
    assert SCALE / 2 < np.quantile(recoil, 0.7) < 3 * SCALE


def test_herwig_repeats_no_event_for_one_that_it_drops(lhe_file, tmp_path):
    path = edited(
        real_events(lhe_file, tmp_path), lambda text: text.replace(" 2.0 600", " 0 600", 1)
    )
    made = toptag.generate(
        "top", lhe=path, events=6, shower="herwig", seed=1, output=tmp_path / "e.root"
    )
    assert made.count == 5


@pytest.mark.parametrize("shower", ["pythia", "herwig"])
@pytest.mark.parametrize(
    "changes",
    [
        [(" -4 1\n1.5 0.01 3 1", " -1 1\n-1 -1 -1 1"), ("<event>", "<event>\n")],
        [(" -4 1\n1.5 0.01 3 1", " -4 2\n1 0 2 1\n0.7 0 3 2"), (" 1 3.0 600", " 2 3.0 600")],
    ],
    ids=["a strategy that unweights", "two processes"],
)
def test_showers_keep_the_weights(lhe_file, tmp_path, shower, changes):
    path = real_events(lhe_file, tmp_path, *changes)
    made = toptag.generate(
        "top", lhe=path, events=6, shower=shower, seed=1, output=tmp_path / "e.root"
    )
    with uproot.open(made.path) as file:
        weights = flat(file["Delphes"]["Event.Weight"].array())
    np.testing.assert_allclose(weights, [-1, 2, 3, 1, 2, 3], 1e-5)
    assert made.xsec == pytest.approx(1.7)


@pytest.mark.parametrize(
    ("name", "matching", "xsec"),
    [
        ("madgraph_boosted_top.lhe.gz", Matching("none"), 0.012958),
        ("mcatnlo.lhe", Matching("MC@NLO", "pythia", 2), 50.109086),
        ("powheg.lhe", Matching("POWHEG"), 1.23839e11),
    ],
)
def test_files_of_real_generators(shared, name, matching, xsec):
    found = LheFile.scan(shared / "cases" / name)
    assert (found.matching, found.xsec) == (matching, pytest.approx(xsec, rel=1e-5))


@pytest.mark.parametrize(
    ("name", "message"), [("ckkwl.lhe.gz", "jet merging"), ("electron_beams.lhe", "lepton beam")]
)
def test_unsupported_files_of_real_generators(shared, name, message):
    with pytest.raises(toptag.Error, match=message):
        LheFile.scan(shared / "cases" / name)
