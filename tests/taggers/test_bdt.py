import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pytest

import toptag
from benchmarks.baselines.programs import tmva_reader
from tests.support import INSTRUCTION_SETS, WINDOW
from toptag._base import instruction_set
from toptag._core import Bdt


@pytest.mark.parametrize("name", ["bdt-calo", "bdt-trck"])
def test_scores_equal_tmva_reader(trained, jets, name):
    tagger = trained(name)
    inputs = tagger.manifest.bdt.inputs
    for part in jets:
        expected, _ = tmva_reader(tagger.path / "bdt.xml", inputs, part.matrix(inputs))
        np.testing.assert_allclose(tagger.score(part), expected, rtol=0, atol=1e-6)


def test_inputs_that_lie_on_a_cut_go_tmva_s_way(trained):
    xml = trained("bdt-calo").path / "bdt.xml"
    bdt, nodes = Bdt(xml), ElementTree.parse(xml).findall(".//Node[@nType='0']")
    random = np.random.default_rng(0)
    cuts = [[node.get("Cut") for node in nodes if node.get("IVar") == str(i)] for i in range(5)]
    inputs = np.float32([random.choice(np.float32(values), 500) for values in cuts]).T.copy()
    np.testing.assert_allclose(
        bdt.score(inputs), tmva_reader(xml, bdt.inputs, inputs)[0], rtol=0, atol=1e-6
    )


def test_tmva_trained_with_table_1(trained):
    document = ElementTree.parse(trained("bdt-trck").path / "bdt.xml")
    table = {
        "NTrees": "1000", "MinNodeSize": "5%", "MaxDepth": "4", "BoostType": "AdaBoost",
        "AdaBoostBeta": "1.000000e-01", "UseBaggedBoost": "True", "nCuts": "40",
        "BaggedSampleFraction": "5.000000e-01", "SeparationType": "giniindex",
    }  # fmt: skip
    assert {
        o.get("name"): o.text for o in document.iterfind("Options/Option[@modified='Yes']")
    } == table
    assert len(document.findall("Weights/BinaryTree")) == 1000
    assert (
        tuple(v.get("Expression") for v in document.iterfind("Variables/Variable"))
        == toptag.FEATURES
    )
    assert document.find("GeneralInfo/Info[@name='Host']") is None


def test_threads_and_batch_sizes_change_nothing(trained, jets):
    bdt = Bdt(trained("bdt-trck").path / "bdt.xml")
    inputs = jets[1].matrix(bdt.inputs)
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(bdt.score, np.split(inputs, np.cumsum(np.arange(70)))))
    np.testing.assert_array_equal(np.concatenate(parts), bdt.score(inputs))
    many = jets[1][np.tile(np.arange(len(inputs)), 9)]
    np.testing.assert_array_equal(
        trained("bdt-trck").score(many, threads=3), np.tile(bdt.score(inputs), 9)
    )


@pytest.mark.parametrize("name", INSTRUCTION_SETS[: INSTRUCTION_SETS.index(instruction_set())])
def test_older_processors_give_the_same_bits(trained, jets, name):
    tagger = trained("bdt-trck")
    code = "import os, sys, toptag; os.write(1, toptag.load(sys.argv[1]).score(sys.argv[2]))"
    arguments = [sys.executable, "-c", code, tagger.path, jets[0].path]
    assert (
        subprocess.check_output(arguments, env=os.environ | {"TOPTAG_SIMD": name})
        == tagger.score(jets[0]).tobytes()
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (">AdaBoost<", ">Grad<", "BoostType"),
        ('IVar="0"', 'IVar="9"', "impossible cut"),
        ('pos="r"', 'pos="x"', "no valid nType"),
        ('NTrees="1000"', 'NTrees="1001"', "missing"),
        ("</MethodSetup>", "", "cannot be used"),
    ],
)
def test_other_bdts_are_refused(trained, tmp_path, old, new, message):
    (tmp_path / "x.xml").write_text(
        (trained("bdt-calo").path / "bdt.xml").read_text().replace(old, new)
    )
    with pytest.raises(toptag.Error, match=message):
        Bdt(tmp_path / "x.xml")


@pytest.mark.parametrize("name", ["bdt.xml", "events.u64", "tagger.json"])
def test_a_damaged_tagger_is_refused(trained, tmp_path, name):
    folder = shutil.copytree(trained("bdt-calo").path, tmp_path / "t")
    (folder / name).write_bytes((folder / name).read_bytes()[:-8])
    with pytest.raises(toptag.Error, match="damaged"):
        toptag.load(folder)


def test_jets_must_fit_the_tagger(trained, fresh_events, tmp_path):
    def extract(name, **options):
        return toptag.extract(
            fresh_events["qcd"], label="qcd", output=tmp_path / name, **{"pt": WINDOW} | options
        )

    tagger = trained("bdt-calo")
    with pytest.raises(toptag.Error, match=r"--radius 0\.8, not 1\.2"):
        tagger.score(extract("wide", radius=1.2))
    with pytest.raises(toptag.Error, match="--constituents eflow"):
        tagger.score(extract("tower", constituents="tower"))
    softer = extract("soft", pt=(200, 800))
    np.testing.assert_array_equal(np.isnan(tagger.score(softer)), softer["pt"] < WINDOW[0])
    assert np.isfinite(tagger.score(softer, extrapolate=True)).all()
