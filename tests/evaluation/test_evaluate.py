import csv
import json
import re
import shutil

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import toptag
from tests.support import WINDOW


def test_training_files_count_only_their_test_split(trained, jets):
    tagger = trained("bdt-trck")
    results = toptag.evaluate(tagger, jets, match_pt=False)
    top, qcd = (part[part.in_split("test")] for part in jets)
    assert not np.isin(np.r_[top["key"], qcd["key"]], tagger.seen_events).any()
    for signal, figures in (("contained", "classifier"), ("matched", "top_tagging")):
        scores = np.r_[tagger.score(top[top[signal]]), tagger.score(qcd)]
        expected = roc_auc_score(np.arange(len(scores)) < top[signal].sum(), scores)
        assert getattr(results.taggers["bdt-trck"], figures).auc.value == pytest.approx(expected)


def test_training_events_are_recognised_under_another_name_and_cut(
    trained, events, fresh_jets, tmp_path
):
    renamed = shutil.copy(events["qcd"], tmp_path / "other.root")
    again = toptag.extract(renamed, label="qcd", pt=(500, 700), output=tmp_path / "again.root")
    files = toptag.evaluate(trained("bdt-calo"), [fresh_jets[0], again]).sample.files
    assert [file.test_split_only for file in files.values()] == [False, True]
    assert files["again.root"].test_jets == again.in_split("test").sum()


def test_slices_add_up_by_cross_section(trained, events, fresh_events, fresh_jets, tmp_path):
    """One slice was trained on, so a fifth of it must stand for the whole."""
    tagger = trained("bdt-calo")
    low = toptag.extract(
        events["qcd"], label="qcd", pt=(450, 600), xsec=10, output=tmp_path / "low.root"
    )
    high = toptag.extract(
        fresh_events["qcd"], label="qcd", pt=(600, 800), xsec=70, output=tmp_path / "high.root"
    )
    point = (
        toptag.evaluate(tagger, [fresh_jets[0], low, high], match_pt=False)
        .taggers["bdt-calo"]
        .working_points["loose"]
    )
    low = low[low.in_split("test")]
    passed = [np.sum(tagger.score(part) >= point.cut) for part in (low, high)]
    weights = np.array([5 * 10 / 2000, 70 / 200])
    assert min(passed) > 0
    assert point.mistag_rate.value == pytest.approx(
        weights @ passed / (weights @ [len(low), len(high)])
    )
    assert point.mistag_rate_by_file["high.root"].value == pytest.approx(passed[1] / len(high))


def test_slices_without_cross_sections_are_refused(trained, jets, fresh_events, tmp_path):
    high = toptag.extract(
        fresh_events["qcd"], label="qcd", pt=(600, 800), output=tmp_path / "high.root"
    )
    with pytest.raises(toptag.Error, match="--xsec"):
        toptag.evaluate(trained("bdt-calo"), [*jets, high])


def test_negative_weights(trained, rewritten, fresh_jets, tmp_path):
    top = toptag.extract(rewritten("weighted"), label="top", pt=WINDOW, output=tmp_path / "w.root")
    tagger = trained("bdt-calo")
    point = (
        toptag.evaluate(tagger, [top, fresh_jets[1]]).taggers["bdt-calo"].working_points["medium"]
    )
    signal = top[top["contained"]]
    assert point.efficiency.value == pytest.approx(
        np.average(tagger.score(signal) >= point.cut, weights=signal["weight"])
    )


def test_the_report(trained, jets, tmp_path):
    odd = shutil.copytree(trained("bdt-calo").path, tmp_path / "_<b>$x_$ & co")
    taggers = [odd, trained("gnn-trck+bdt-calo")]
    results = toptag.evaluate(taggers, jets, output=tmp_path / "report")
    text = (tmp_path / "report" / "results.json").read_text()
    assert json.loads(text, parse_constant=pytest.fail) == results.model_dump(mode="json")

    page = (tmp_path / "report" / "report.html").read_text()
    assert "<b>" not in page
    assert "_&lt;b&gt;$x_$ &amp; co" in page
    assert all(source.startswith("data:") for source in re.findall(r'src="(.{5})', page))
    plots = {path.stem for path in (tmp_path / "report" / "plots").glob("*.pdf")}
    assert len(plots) == page.count("<img")
    assert {"roc", "features", "images_eflow", "images_tower"} < plots
    assert {
        f"gnn-trck+bdt-calo_{kind}" for kind in ("learning", "ranking", "correlations", "rates")
    } < plots

    tagger, top = taggers[1], jets[0][jets[0].in_split("test") & jets[0]["contained"]]
    with (tmp_path / "report" / "maps" / "abs_eta.csv").open() as file:
        row = next(
            r
            for r in csv.DictReader(file)
            if (r["tagger"], r["working_point"]) == (tagger.name, "tight")
        )
    central = top[np.abs(top["eta"]) < float(row["bin_high"])]
    assert float(row["efficiency"]) == pytest.approx(
        np.mean(tagger.score(central) >= tagger.working_points["tight"])
    )
