import numpy as np
import pytest

import toptag
from tests.support import WINDOW, command
from toptag.evaluation.variations import verdict
from toptag.metrics.bootstrap import LogRatio


def test_ratios_are_those_of_plain_counts(trained, jets, fresh_jets):
    # Which few jets a network keeps depends on the processor that trained it. A BDT's do not.
    tagger = trained("bdt-calo")
    result = toptag.evaluate(
        tagger, jets, variations={"other": fresh_jets}, match_pt=False
    ).variations["other"]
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
        ratios = result.ratios["bdt-calo"][kind]
        found = ratios.fixed_efficiency["0.7"], ratios.fixed_cut["loose"]
        assert [each.value for each in found] == pytest.approx(figures(*pair) / figures(top, qcd))
        assert all(each.low < each.value < (each.high or np.inf) for each in found)


def test_the_ratio_of_efficiencies_needs_no_passing_background(trained, jets, fresh_jets):
    tagger = trained("bdt-calo")
    rejected = jets[1][tagger.score(jets[1]) < tagger.working_points["loose"]]
    found = [
        toptag.evaluate(tagger, [jets[0], qcd], variations={"other": fresh_jets[0]})
        .variations["other"]
        .ratios["bdt-calo"]["signal"]
        .fixed_cut
        for qcd in (jets[1], rejected)
    ]
    for point in tagger.working_points:
        some, none = (each[point] for each in found)
        assert none.value == some.value
        assert (none.low, none.high) == pytest.approx((some.low, some.high), rel=0.03)


def test_taggers_are_compared_on_the_same_replicas(trained, jets, tmp_path):
    """So a copy differs by no more than the one unseen jet that either might keep."""
    tagger = trained("bdt-calo")
    copy = toptag.calibrate(tagger, jets, output=tmp_path / "copy")
    # Tops that pose as background make many jets survive.
    tops = toptag.Jets.from_arrays(
        jets[0]["eflow_pt"] * 1.001,  # So that they are not those of the training.
        *(jets[0][f"eflow_{field}"] for field in ("eta", "phi", "charge")),
        btag=jets[0]["btag"],
        label="qcd",
        pt_range=WINDOW,
    )
    results = toptag.evaluate([tagger, copy], [jets[0], tops])
    ratio = results.comparisons["copy"]["bdt-calo"]["0.7"]
    assert 0.995 < ratio.low < ratio.value == 1 < ratio.high < 1.005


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
    logs = [np.log(value) + np.r_[0, random.normal(0, error, 400)] for value in (network, stack)]
    ratios = [LogRatio(each, each) for each in logs]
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
