import numpy as np
import pytest
from scipy import stats

import toptag
from tests.support import WINDOW, command
from toptag.evaluation.variations import verdict
from toptag.metrics import bootstrap
from toptag.metrics.bootstrap import LogRatio, log_rejections, replicate
from toptag.metrics.rates import Sample


def test_ratios_are_those_of_plain_counts(trained, jets, fresh_jets):
    tagger = trained("gnn-trck")
    result = toptag.evaluate(tagger, jets, variations={"other": fresh_jets}).variations["other"]
    held_out = [part[part.in_split("test")] for part in jets]
    (top, qcd), (new_top, new_qcd) = (
        (tagger.score(pair[0][pair[0]["contained"]]), tagger.score(pair[1]))
        for pair in (held_out, fresh_jets)
    )

    def figures(signal, background):
        cut, fixed = (
            np.sort(signal)[-int(np.ceil(0.7 * len(signal)))],
            tagger.working_points["loose"],
        )
        return np.array(
            [
                1 / np.mean(background >= cut),
                np.mean(signal >= fixed) / np.mean(background >= fixed),
            ]
        )

    for kind, pair in {
        "background": (top, new_qcd),
        "signal": (new_top, qcd),
        "both": (new_top, new_qcd),
    }.items():
        ratios = result.ratios["gnn-trck"][kind]
        found = ratios.fixed_efficiency["0.7"], ratios.fixed_cut["loose"]
        assert [each.value for each in found] == pytest.approx(figures(*pair) / figures(top, qcd))
        assert all(each.low < each.value for each in found)


def test_a_tagger_equals_its_copy_in_every_replica(trained, jets, tmp_path):
    copy = toptag.calibrate(trained("gnn-trck"), jets, output=tmp_path / "copy")
    ratio = toptag.evaluate([trained("gnn-trck"), copy], jets).comparisons["copy"]["gnn-trck"][
        "0.7"
    ]
    assert (ratio.low, ratio.value, ratio.high) == (1, 1, 1)


def test_the_bootstrap_covers_a_known_ratio(monkeypatch):
    monkeypatch.setattr(bootstrap, "REPLICAS", 100)
    random, covered = np.random.default_rng(2), 0

    def draw(mean, count):
        return [
            Sample(
                np.float32(random.normal(mean, 1, count)),
                random.lognormal(0, 0.5, count),
                np.arange(count),
            )
        ]

    def statistic(groups):
        old, new = (
            log_rejections(groups["top"][0], groups[name][0], [0.5]) for name in ("old", "new")
        )
        return new - old

    for _ in range(150):
        [logs] = replicate(
            {"top": draw(1.5, 300), "old": draw(0, 1500), "new": draw(0.2, 1500)}, statistic
        )
        found = LogRatio(logs).estimate()
        covered += found.low <= stats.norm.sf(1.5) / stats.norm.sf(1.3) <= found.high
    assert 0.58 < covered / 150 < 0.8


@pytest.mark.parametrize(
    ("network", "stack", "error", "expected"),
    [
        (0.6, 1.0, 0.05, "confirmed"),
        (0.6, 0.8, 0.05, "refuted"),
        (0.6, 1.0, 0.4, "cannot tell"),
        (0.75, 1.15, 0.1, "cannot tell"),
        (1.0, 1.0, 0.05, "cannot tell"),
    ],
)
def test_verdicts(network, stack, error, expected):
    random = np.random.default_rng(0)
    ratios = [
        LogRatio(np.log(value) + np.r_[0, random.normal(0, error, 400)])
        for value in (network, stack)
    ]
    assert verdict(*ratios) == expected


def test_the_command_reports_a_background_variation(trained, jets, fresh_jets, tmp_path):
    taggers = [trained(name).path for name in ("gnn-calo", "gnn-calo+bdt-calo")]
    variation = f"Herwig={fresh_jets[1].path}"
    done = command(
        "evaluate",
        *taggers,
        "--jets",
        *(part.path for part in jets),
        "--variation",
        variation,
        "-o",
        tmp_path / "r",
        check=True,
    )
    for text in (done.stdout, (tmp_path / "r" / "report.html").read_text()):
        assert "with the background varied" in text
        assert "with the signal varied" not in text
        assert "Does stacking remove the dependence on Herwig?" in text


@pytest.mark.parametrize(
    ("options", "message"),
    [({"pt": (500, 700)}, "do not span"), ({"leading": True}, "--leading differs")],
)
def test_a_variation_must_be_selected_alike(
    trained, jets, fresh_events, tmp_path, options, message
):
    other = toptag.extract(
        fresh_events["qcd"], label="qcd", output=tmp_path / "j.root", **{"pt": WINDOW} | options
    )
    with pytest.raises(toptag.Error, match=message):
        toptag.evaluate(trained("bdt-calo"), jets, variations={"x": other})
