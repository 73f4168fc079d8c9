"""Runs the manual's examples: its blocks marked bash, python and cpp, in order."""

import json
import re
import subprocess
import sys

import pytest

import toptag
from tests.support import ROOT, command


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "pages",
    [
        ["README.md"],
        pytest.param(["docs/tutorial.md", "docs/arrays.md", "docs/cpp.md"], marks=pytest.mark.slow),
    ],
)
def test_the_examples_run(events, stock_events, tmp_path, pages):
    for name, path in {
        "ttbar": events["top"],
        "dijets": events["qcd"],
        "signal": stock_events,
    }.items():
        (tmp_path / f"{name}.root").symlink_to(path)
    examples = [
        each for page in pages for each in blocks(page) if each[0] in ("bash", "python", "cpp")
    ]
    assert examples
    for language, code in examples:
        if language == "cpp":
            macro = tmp_path / (re.search(r"void (\w+)", code)[1] + ".C")
            macro.write_text(code)
            words = ["root", "-l", "-b", "-q", macro]
        else:
            words = ["bash", "-ec", code] if language == "bash" else [sys.executable, "-c", code]
        done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, code + done.stderr
        assert not re.search(r"\berror\b", done.stderr, re.IGNORECASE), code + done.stderr
        assert done.stdout.strip()
    assert toptag.info(tmp_path / "scores.root")["events"] == 150


def test_the_example_cards_are_valid(tmp_path):
    cards = [code for page in ("studies", "clusters") for _, code in blocks(f"docs/{page}.md")[:1]]
    (tmp_path / "card.toml").write_text("\n".join(cards))
    assert len(toptag.plan_study(tmp_path / "card.toml", output=tmp_path / "out")) == 15


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text()):
            text = (page.parent / target).read_text(errors="replace")
            headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
            assert not anchor or anchor in [h.lower().replace(" ", "-") for h in headings], page


@pytest.mark.slow
def test_the_demo(tmp_path):
    done = command("demo", "--events", 5000, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    results = json.loads((tmp_path / "toptag-demo" / "report" / "results.json").read_text())
    areas = [tagger["classifier"]["auc"]["value"] for tagger in results["taggers"].values()]
    assert len(areas) == 5
    assert min(areas) > 0.93
    assert toptag.info(tmp_path / "toptag-demo" / "scores.root")["events"] == 5000
