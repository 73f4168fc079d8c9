"""Patterns, and text files that list Delphes files."""

import glob
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import toptag
from tests.support import assert_same_jets, command
from toptag.arguments import expand_paths
from toptag.event_files import event_files

FILES = ["data/a.root", "data/b #2.root", "data/deep/c.root"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [*FILES, "elsewhere/a.root"]:
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()


@pytest.mark.parametrize(
    "text",
    [
        'a.root\n"b #2.root"\ndeep/c.root\n',
        "\ufeff# Signal\r\n\r\n  a.root\t # 100 events\r\n'b #2.root' # odd\r\ndeep/c.root",
        "a.root\rb*\rdeep/?.root\r",
        "a.root\n**/[bc]*.root\n",
        "data/[ab]*.root\ndata/deep/c.root\n",
        "{0}/data/a.root\nfile://{0}/data/b*\n~/deep/c.root\n",
        "a.root\nmore.list\n",
    ],
)
def test_a_list_as_people_save_it(tmp_path, monkeypatch, text):
    monkeypatch.setenv("HOME", str(tmp_path / "data"))
    Path("data/more.list").write_text("b*\ndeep/c.root\n")
    Path("data/files.txt").write_bytes(text.format(tmp_path).encode())
    found = [Path(name).absolute() for name in event_files("data/files.txt")]
    assert found == [tmp_path / name for name in FILES]


def test_urls_and_trees_stay_as_they_are():
    names = ["root://host:1094//a/b.root", "roots://host//b.root.1:x/y?authz=z:1", "data/a.root:t"]
    Path("files").write_text("\n".join(names))
    assert event_files("files") == event_files(names) == names
    assert event_files(Path(names[0])) == names[:1]
    assert event_files("files:u") == [f"{names[0]}:u", *names[1:]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"# nothing\n\n", "names no file"),
        (b"a.root\r\n\r\ngone.root\r\n", "line 3: gone.root: no such file"),
        (b"data/a.root\ndata/gone.root\n", "line 2: data/gone.root: no such file"),
        (b"a.root\nz*.root\n", r"line 2: z\*.root: no file matches"),
        (b"a.root\n\xe9.root\n", "line 2: .*root: no such file"),
        (b"<LesHouchesEvents>\n", "not a ROOT file, and read as a list of files, line 1"),
        (b"https://host/a.root?secret\n", r"https://host/a.root: toptag reads root:// URLs"),
        (b"files.txt\n", "leads back to itself"),
        ("a.root\n".encode("utf-16"), "Save the list of files as UTF-8"),
    ],
)
def test_a_bad_list_is_explained(content, message):
    Path("data/files.txt").write_bytes(content)
    with pytest.raises(toptag.Error, match=f"^data/files.txt: .*{message}"):
        event_files("data/files.txt")


def test_relative_paths_that_lead_two_ways_are_refused(monkeypatch):
    Path("data/files.txt").write_text("a.root\n")
    monkeypatch.chdir("data")
    assert event_files("../data/files.txt") == ["../data/a.root"]
    monkeypatch.chdir("../elsewhere")
    with pytest.raises(toptag.Error, match="Make them absolute"):
        event_files("../data/files.txt")


@given(
    st.sets(st.lists(st.sampled_from(["a", "ab", ".a"]), max_size=3).map(tuple), max_size=6),
    st.lists(st.sampled_from(["a", "*", "**", "a?", "[!b]", ".*"]), max_size=3),
    st.sampled_from(["*.root", "x.roo?", ".*.root"]),
)
def test_patterns_match_as_python_s_do(folders, parts, last):
    with tempfile.TemporaryDirectory() as top:
        for each in folders:
            Path(top, *each).mkdir(parents=True, exist_ok=True)
            for name in ("x.root", ".y.root"):
                Path(top, *each, name).touch()
        pattern = "/".join([*parts, last])
        if matches := sorted(set(glob.glob(pattern, root_dir=top, recursive=True))):  # noqa: PTH207
            assert expand_paths(pattern, Path(top)) == [Path(top, name) for name in matches]
        else:
            with pytest.raises(toptag.Error, match="no file matches"):
                expand_paths(pattern, Path(top))


def test_the_commands_take_a_list(fresh_events, fresh_jets, extract):
    Path("top.txt").write_text(f"{fresh_events['top']}\n")
    assert_same_jets(extract("top.txt"), fresh_jets[0])
    assert command("tag", "top.txt", "-o", "friends", "--threads", 1).returncode == 0
    assert [path.name for path in Path("friends").iterdir()] == ["top_fresh.toptag.root"]
    Path("all.txt").write_text(f"top.txt\n{fresh_events['qcd']}\n")
    assert (toptag.info("all.txt")["events"], len(toptag.info("all.txt")["files"])) == (400, 2)
    with pytest.raises(toptag.Error, match="given twice"):
        extract(["all.txt", "top.txt"])
