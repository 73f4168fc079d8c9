"""Events that a tagger has learnt from are known again, in any form."""

import shutil
import subprocess

import awkward as ak
import numpy as np
import pytest

import toptag
from tests.support import WINDOW, as_arrays, friend


def as_if_trained(jets, output):
    """The default, with the record that training on these few jets would leave."""
    tagger = toptag.calibrate("default", jets, output=output)
    tagger.seen.write(output)
    tagger.manifest.write(output)
    return toptag.load(output)


@pytest.fixture(scope="module")
def calibrated(fresh_jets, tmp_path_factory):
    return as_if_trained(fresh_jets, tmp_path_factory.mktemp("seen") / "t")


def test_each_held_out_file_keeps_its_own_total(calibrated, fresh_events, rewritten, tmp_path):
    files = [fresh_events["qcd"], rewritten("weighted"), rewritten("skimmed")]
    summary = toptag.tag(files, calibrated, held_out=True, output=tmp_path / "out")
    assert len(set(summary.held_out_weights)) == 3
    uneven = np.array([-0.5 if entry % 5 == 0 else 1 + entry % 3 for entry in range(200)])
    for output, weights in zip(summary.outputs, (np.ones(200), uneven, np.ones(67)), strict=True):
        assert ak.sum(friend(output).weight * weights) == pytest.approx(weights.sum())


def test_training_events_late_in_a_file_are_refused(calibrated, fresh_events, tmp_path):
    other = toptag.generate("top", pt=(550, 650), events=210, seed=40, output=tmp_path / "a.root")
    merged = tmp_path / "merged.root"
    subprocess.run(["hadd", "-fk", merged, other.path, fresh_events["top"]], check=True)
    with pytest.raises(toptag.Error, match=r"entry 21\d is one"):
        toptag.tag(merged, calibrated, output=tmp_path / "f.root")
    assert not (tmp_path / "f.root").exists()


def test_they_are_known_without_their_jet_branch(rewritten, tmp_path):
    def extract(how):
        output = tmp_path / how
        return toptag.extract(
            rewritten(how), label="top", pt=WINDOW, btag_branch="SmallJet", output=output
        )

    # The keys of events without a branch called Jet come from their constituents.
    renamed = extract("renamed_jets")
    tagger = as_if_trained(renamed, tmp_path / "t")
    for held_out in (False, True):
        with pytest.raises(toptag.Error, match=r"lz4\.root: .*test split cannot be told"):
            toptag.tag(rewritten("lz4"), tagger, held_out=held_out, output=tmp_path / "f.root")
    options = {"btag_branch": "SmallJet", "held_out": True, "output": tmp_path / "f.root"}
    assert toptag.tag(rewritten("renamed_jets"), tagger, **options).withheld_events > 100


def test_they_are_known_in_arrays_with_other_events(calibrated, fresh_jets, tmp_path):
    def arrays(by_event):
        return [
            as_arrays(
                part,
                label=part.record.label,
                pt_range=WINDOW,
                event=part["entry"] if by_event else None,
            )
            for part in fresh_jets
        ]

    of_arrays = toptag.calibrate("default", arrays(True), output=tmp_path / "t")
    assert all(
        file.test_split_only
        for file in toptag.evaluate(of_arrays, arrays(True)).sample.files.values()
    )
    for tagger, jets in (
        (of_arrays, arrays(False)),
        (of_arrays, fresh_jets),
        (calibrated, arrays(True)),
    ):
        with pytest.raises(toptag.Error, match="test split cannot be told"):
            toptag.evaluate(tagger, jets)


def test_clean_jets_keep_the_limit_on_pile_up(calibrated, fresh_jets, tmp_path):
    limit = toptag.load("default").manifest.rho
    assert limit == calibrated.manifest.rho == (0, 6)
    of_arrays = toptag.calibrate(
        "default", as_arrays(fresh_jets[0], label="top"), output=tmp_path / "a"
    )
    assert of_arrays.manifest.rho == limit


def test_a_folder_is_written_whatever_the_number_of_matches(fresh_events, tmp_path):
    (tmp_path / "one").mkdir()
    (tmp_path / "empty").mkdir()
    source = shutil.copy(fresh_events["qcd"], tmp_path / "one" / "a.root")
    pattern = tmp_path / "one" / "*.root"
    for events, output in ((pattern, "x"), (source, "y/"), (source, "empty")):
        summary = toptag.tag(events, output=f"{tmp_path}/{output}")
        assert summary.outputs == [tmp_path / output / "a.toptag.root"]
        assert summary.outputs[0].is_file()
    assert toptag.tag(pattern, output=tmp_path / "z.root").outputs == [tmp_path / "z.root"]
