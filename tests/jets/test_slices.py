"""Files whose weights do not add up to one spectrum are never pooled."""

import subprocess

import pytest

import toptag
from tests.support import WINDOW


@pytest.fixture(scope="module")
def harder(tmp_path_factory):
    path = tmp_path_factory.mktemp("slices") / "harder.root"
    return toptag.generate("qcd", pt=(800, 1000), events=200, seed=50, output=path)


def extract(events, output, **options):
    return toptag.extract(events, label="qcd", pt=WINDOW, output=output, **options)


def test_slices_need_their_cross_sections(fresh_events, fresh_jets, harder, tmp_path):
    top, soft = fresh_jets
    message = r"are different samples \(their cross sections are"
    for qcd in (
        [soft, extract(harder, tmp_path / "a")],
        [extract([fresh_events["qcd"], harder], tmp_path / "b")],
    ):
        with pytest.raises(toptag.Error, match=message):
            toptag.evaluate("default", [top, *qcd])
    with pytest.raises(toptag.Error, match=message):
        extract([fresh_events["qcd"], harder], tmp_path / "c", xsec=1)
    assert not (tmp_path / "c").exists()

    scaled = [
        extract(fresh_events["qcd"], tmp_path / "d", xsec=2452),
        extract(harder, tmp_path / "e", xsec=17),
    ]
    sample = toptag.evaluate("default", [top, *scaled]).sample
    alone = toptag.evaluate("default", fresh_jets).sample
    assert sample.effective_background == pytest.approx(alone.effective_background, rel=0.05)


def test_slices_without_a_record_are_known_by_their_jets(fresh_jets, harder, tmp_path):
    subprocess.run(["rootcp", f"{harder.path}:Delphes", tmp_path / "bare.root"], check=True)
    bare = extract(tmp_path / "bare.root", tmp_path / "j")
    assert bare.record.inputs[0].generation is None
    with pytest.raises(toptag.Error, match="spectra differ"):
        toptag.evaluate("default", [*fresh_jets, bare])


def test_shards_of_one_sample_are_pooled(fresh_events, fresh_jets, tmp_path):
    shards = [
        toptag.generate(
            "qcd",
            pt=(550, 650),
            events=count,
            seed=count,
            hard_range="paper",
            output=tmp_path / str(count),
        )
        for count in (3, 30)
    ]
    together = extract([fresh_events["qcd"], *shards], tmp_path / "j", xsec=1)
    assert toptag.evaluate("default", [fresh_jets[0], together]).sample.background == len(together)


def test_leading_jets_are_not_pooled_with_all(fresh_events, fresh_jets, tmp_path):
    leading = extract(fresh_events["qcd"], tmp_path / "j", leading=True)
    with pytest.raises(toptag.Error, match=r"differ in --leading \(off and on\)"):
        toptag.evaluate("default", [fresh_jets[0], leading])
