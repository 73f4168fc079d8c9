import os
import subprocess
import sys

import numpy as np
import pytest

import toptag
from tests.support import INSTRUCTION_SETS
from toptag._base import instruction_set

SCORE = """
import sys, toptag
for path in sys.argv[2:]:
    print(*toptag.load(path).score(toptag.Jets(sys.argv[1])[:40]))
"""


@pytest.mark.parametrize("name", INSTRUCTION_SETS[: INSTRUCTION_SETS.index(instruction_set())][:2])
def test_older_processors_score_alike(trained, fresh_jets, name):
    taggers = [trained("cnn-trck"), trained("gnn-trck"), toptag.load("default")]
    arguments = [sys.executable, "-c", SCORE, fresh_jets[0].path, *taggers]
    printed = subprocess.check_output(arguments, env=os.environ | {"TOPTAG_SIMD": name}, text=True)
    for tagger, line in zip(taggers, printed.splitlines(), strict=True):
        expected = tagger.score(fresh_jets[0][:40])
        np.testing.assert_allclose(
            np.float64(line.split()), expected, atol=1e-4, err_msg=tagger.name
        )
