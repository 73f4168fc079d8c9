"""What a rerun, or a second run at the same time, does to a study's folder."""

import errno
import fcntl
import os
import re
import shutil
import socket
import tarfile

import pytest

import toptag
from tests.support import ROOT
from toptag.studies import folder as study_folder
from toptag.studies.folder import claim_study_folder
from toptag.studies.publishing import LIST_FILE, publish

BIN = "550-650_R0.8"
FIRST = {"results.json": "1", "tables/a.tex": "a", "tables/b.tex": "b", "plots/old/c.pdf": "c"}
SECOND = {"results.json": "2", "tables/a.tex": "A", "tables/new.tex": "n"}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != LIST_FILE)
    return {str(path.relative_to(folder)): path.read_text() for path in paths}


def run(folder, files):
    draft = folder.parent / "draft"
    shutil.rmtree(draft, ignore_errors=True)
    write(draft, files)
    publish(draft, folder)


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    run(tmp_path / "out", FIRST)
    return tmp_path / "out"


def test_stale_outputs_go_and_the_user_s_files_stay(out):
    mine = {"tables/mine.tex": "a", "tables/b.tex": "edited", "taggers/x/tagger.json": "{}"}
    write(out, mine)
    for _ in range(2):
        run(out, SECOND)
        assert contents(out) == SECOND | mine
    assert not (out / "plots").exists()


def test_an_edit_stays_until_the_study_has_news(out):
    write(out, {"tables/a.tex": "edited"})
    for _ in range(2):
        run(out, FIRST)
        assert contents(out) == FIRST | {"tables/a.tex": "edited"}
    with pytest.raises(toptag.Error, match=r"a\.tex: .*you changed it"):
        run(out, SECOND)
    assert contents(out) == FIRST | {"tables/a.tex": "edited"}
    (out / "tables/a.tex").rename(out / "mine.tex")
    run(out, SECOND)
    assert contents(out) == SECOND | {"mine.tex": "edited"}


@pytest.mark.parametrize("mine", ["tables/new.tex", "tables/new.tex/inside", "taggers"])
def test_the_user_s_file_or_folder_keeps_a_name_that_the_study_wants(out, mine):
    write(out, {mine: "mine"})
    with pytest.raises(toptag.Error, match=f"{mine.removesuffix('/inside')}: the study did not"):
        run(out, SECOND | {"taggers/bin/x": "x"})
    assert contents(out) == FIRST | {mine: "mine"}


def test_a_run_that_is_killed_while_it_publishes_leaves_nothing_stale(out, monkeypatch):
    move = shutil.move

    def move_until_the_results(source, target):
        if target.name == "results.json":
            raise KeyboardInterrupt
        move(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(shutil, "move", move_until_the_results)
        run(out, SECOND)
    assert not (out / "results.json").exists()
    run(out, FIRST)
    assert contents(out) == FIRST


def test_reruns_in_a_folder_without_a_list_of_outputs(tmp_path):
    with tarfile.open(ROOT / "tests/formats/format_1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    card, out = tmp_path / "card.toml", tmp_path / "study"
    mine = {f"tables/{BIN}_mine.csv": "mine", "plots/mine.pdf": "mine"}
    mine["tables/figure1.tex"] = (out / "tables/figure1.tex").read_text() + "% edited"
    write(out, mine)
    shutil.copytree(tmp_path / "stack", calibrated := out / "taggers" / BIN / "calibrated")
    text = card.read_text().partition("[truth_scan]")[0]

    card.write_text(text.replace("mine", "second"))
    toptag.study(card, output=out)
    assert not [*out.glob("tables/*ranking_mine*"), *out.glob("tables/figure1.csv")]
    assert "second" in (out / f"tables/{BIN}_training.csv").read_text()

    # The archive has neither plots nor links, which the run above made as that release did.
    (out / LIST_FILE).unlink()
    with (annotated := out / "plots/images_tower.pdf").open("ab") as file:
        file.write(b"an annotation\n%%EOF\n")
    card.write_text(
        text.replace("mine", "calibrated").replace("stack", f"study/taggers/{BIN}/calibrated")
    )
    with pytest.raises(toptag.Error, match=rf"^{re.escape(str(annotated))}: .*\nThe study needs"):
        toptag.study(card, output=out)
    annotated.unlink()
    toptag.study(card, output=out)
    assert not list(out.rglob("*second*"))
    assert {name: (out / name).read_text() for name in mine} == mine
    assert toptag.load(calibrated).name == "gnn-trck+bdt-calo"


def test_a_link_that_the_card_imports_is_kept(out):
    draft = out.parent / "draft"
    for name in ("used", "unused"):
        (draft / name).symlink_to("tables")
    publish(draft, out)
    write(draft, {"results.json": "3"})
    publish(draft, out, [out / "used"])
    assert [(out / name).is_symlink() for name in ("used", "unused")] == [True, False]


@pytest.fixture
def quick_lease(monkeypatch):
    monkeypatch.setattr(study_folder, "HEARTBEAT_SECONDS", 0.05)


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP, None])
def test_one_run_at_a_time_whatever_flock_does(tmp_path, monkeypatch, quick_lease, code):
    """Without a code, it grants every lock, as it does to runs on two nodes."""

    def flock(*_):
        if code:
            raise OSError(code, os.strerror(code))

    monkeypatch.setattr(fcntl, "flock", flock)
    with claim_study_folder(tmp_path):
        write(tmp_path, {"steps/.shard-1.toptag-partial-a/events.root": "live"})
        monkeypatch.setattr(socket, "gethostname", lambda: "another-node")
        with pytest.raises(toptag.Error, match="another run"), claim_study_folder(tmp_path):
            pass
        assert list(tmp_path.rglob("events.root"))
    assert set(contents(tmp_path)) == {"study.json"}


def test_a_run_that_died_on_another_node_gives_way(tmp_path, monkeypatch, quick_lease):
    monkeypatch.setattr(study_folder, "LEASE_SECONDS", 1.5)
    with claim_study_folder(tmp_path):
        lock = (tmp_path / study_folder.LOCK_FILE).read_text()
    scratch = {name: f"steps/.{name}.toptag-partial-a/output" for name in ("done", "old", "live")}
    write(tmp_path, {study_folder.LOCK_FILE: lock, "steps/done": ""})
    write(tmp_path, dict.fromkeys(scratch.values(), ""))
    for path in (tmp_path / scratch["old"], (tmp_path / scratch["old"]).parent):
        os.utime(path, (0, 0))
    monkeypatch.setattr(socket, "gethostname", lambda: "another-node")
    with pytest.warns(match="Waiting"), claim_study_folder(tmp_path) as check_claim:
        check_claim()
    assert set(contents(tmp_path)) == {"study.json", "steps/done", scratch["live"]}


def test_a_run_that_lost_the_folder_leaves_it_alone(tmp_path):
    with claim_study_folder(tmp_path) as check_claim:
        (tmp_path / study_folder.LOCK_FILE).unlink()
        write(tmp_path, {"steps/.shard-1.toptag-partial-a/events.root": "another run's"})
        with pytest.raises(toptag.Error, match="another run took"):
            check_claim()
    assert list(tmp_path.rglob("events.root"))
