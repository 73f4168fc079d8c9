import shutil

import pytest

import toptag
from tests.support import ROOT, command
from toptag import paper
from toptag.metrics.estimate import Estimate
from toptag.report.table import Table
from toptag.report.table_files import write_table
from toptag.studies.card import read_card
from toptag.studies.plan import StudyPlan

STUDIES = ROOT / "benchmarks" / "studies"
SMOKE = (STUDIES / "smoke.toml").read_text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "shard_events",
            "shard_event",
            r"simulation: unknown key 'shard_event'. Did you mean 'shard_events'",
        ),
        ("[[bins]]", "[[bin]]", "Did you mean 'bins'"),
        ("[550, 650]", "[650, 550]", r"bins\[1\].pt: The pT window"),
        ("[550, 650]", "[8000, 9000]", "cannot make jets of 8000 GeV"),
        ('"bdt-trck"', '"bdt-track"', r"bins\[1\].taggers\[2\]: Unknown tagger"),
        ('"bdt-trck"', '"bdt-calo"', "each once"),
        ("top = 1800", "top = -5", r"bins\[1\].train.top: .*greater than 0"),
        ("top = 1800", 'top = ["gone.root"]', r"train.top.*gone.root: no such file"),
        ("top = 1800", "top = 1800.5", r"train.top: .*integer"),
        ("top = 1800", "top = true", r"train.top: .*integer"),
        ("top = 1800", "top = []", r"train.top.*give a Delphes file"),
        ("top = 1800", 'top = "gone.root"', r"train.top.*gone.root: no such file"),
        ("top = 1800, ", "", r"train.top: it is missing"),
        ("top = 1800", "top = 900_000_000", "Raise simulation.shard_events"),
        ("top = 1800", "top = 20", "too few"),
        ("epochs = 2", 'epochs = "2"', r"training.gnn-calo.epochs: .*integer"),
        ("training.gnn-calo", "training.bdt-calo", "belongs under a network's name"),
        ("0.6, 0.8", "0.6, 8.0", r"truth_scan.radii\[2\]"),
        ("[simulation]", '[cluster]\nkind = "scheduler"\n[simulation]', "needs 'address'"),
        ("[simulation]", "[simulation", "TOML"),
        ("[simulation]", "[simulation]\nshared_hard_events = true", "needs the hard_range"),
        ("[simulation]", '[simulation]\ncard = "card.toml"\ndetector = "CMS"', "give either"),
        ("[[bins]]", '[[bins]]\nreleased = "."', "only the paper's six bins"),
        ("[550, 650]", '[700, 900]\nreleased = "."', r"released: .*best-val-model.pt: no such"),
        ("[simulation]", "[simulation]\npile_up = true", "simulation.pile_up: .*0 to 1000"),
        ("[[bins]]", '[[bins]]\nstart = "300-500_R0.8"', "no earlier bin is named"),
        ("[[bins]]", "[[bins]]\nmixture = true", "give 'test' and no 'train'"),
        ("[simulation]", '[[mixture]]\nprocess = "top"\njets = 5\n[simulation]', "go together"),
    ],
)
def test_a_mistake_is_refused_by_name(tmp_path, old, new, message):
    assert old in SMOKE
    (tmp_path / "card.toml").write_text(SMOKE.replace(old, new))
    with pytest.raises(toptag.Error, match=message):
        toptag.study(tmp_path / "card.toml", output=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("old", "natural", "strict"),
    [
        ("top = 1800", "top = 1e5", "top = 100_000"),
        ("top = 1800", 'top = "a.root"', 'top = ["a.root"]'),
        ("top = 1800", 'top = "*.root"', 'top = ["a.root", "b.root"]'),
        (
            "top = 1800",
            'top = { files = "a.root", xsec = 2 }',
            'top = [{ files = ["a.root"], xsec = 2.0 }]',
        ),
        (
            "top = 1800",
            'top = ["a.root", { files = "b.root" }]',
            'top = [{ files = ["a.root"] }, { files = ["b.root"] }]',
        ),
        ("shard_events = 1000", "shard_events = 1e3", "shard_events = 1000"),
        ("max_jets = 800", "max_jets = 2.5e4", "max_jets = 25000"),
        ("epochs = 2", "epochs = 2.0", "epochs = 2"),
        ("seed = 1", "seed = 1e3", "seed = 1000"),
        ("tops = 150", "tops = 1e4", "tops = 10000"),
        ("taggers = [", 'taggers = "swift" #', 'taggers = ["swift"] #'),
        ("taggers = [", 'taggers = ["paper"] #', 'taggers = "paper" #'),
        ("leading = false", 'imported.a = "default"', 'imported.a.tagger = "default"'),
        ("[[bins]]", "[bins]", "[[bins]]"),
        ("[[700, 900]]", "[700, 900]", "[[700, 900]]"),
        ("[0.6, 0.8, 1.2]", "0.8", "[0.8]"),
    ],
)
def test_a_natural_spelling_gives_the_same_card(tmp_path, old, natural, strict):
    """As JSON, since step names are hashes of that, in which 2.0 is not 2."""
    assert old in SMOKE
    for name in ("a.root", "b.root"):
        (tmp_path / name).touch()
    cards = []
    for new in (natural, strict):
        (tmp_path / "card.toml").write_text(SMOKE.replace(old, new))
        cards.append(read_card(tmp_path / "card.toml").model_dump_json())
    assert cards[0] == cards[1]


def test_a_card_saved_on_windows(tmp_path):
    (tmp_path / "card.toml").write_text(SMOKE, encoding="utf-8-sig", newline="\r\n")
    plans = [
        toptag.plan_study(card, output=tmp_path / "out")
        for card in (tmp_path / "card.toml", STUDIES / "smoke.toml")
    ]
    assert plans[0] == plans[1]


def test_a_dry_run_of_the_paper_writes_nothing(tmp_path):
    listing = command(
        "study", STUDIES / "paper.toml", "--dry-run", "-o", tmp_path / "out", check=True
    ).stdout
    assert "550-650_R0.8 herwig qcd" in listing
    assert "core-hours" in listing
    assert not list(tmp_path.iterdir())


def test_the_reference_card_is_valid(tmp_path):
    card = (STUDIES / "reference.toml").read_text().replace("\nreleased =", "\n#")
    (tmp_path / "card.toml").write_text(card)
    steps = toptag.plan_study(tmp_path / "card.toml", output=tmp_path / "out")
    assert {f"550-650_R0.8 {tagger}" for tagger in paper.TABLE_2} < {step.name for step in steps}


def test_a_card_finds_the_released_taggers_in_a_clone(shared, tmp_path):
    shutil.copy(STUDIES / "released.toml", tmp_path)
    (tmp_path / "ML-based-toptaggers").symlink_to(shared / "authors")
    plan = StudyPlan(read_card(tmp_path / "released.toml"), tmp_path / "out")
    assert len({step.path for part in plan.bins for step in part.imports}) == 4 * len(paper.RADII)


def test_another_folder_is_left_alone(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(toptag.Error, match="not a study"):
        toptag.study(STUDIES / "smoke.toml", output=tmp_path)


def test_tables_as_files(tmp_path):
    rows = [
        ["a_b & c", Estimate(value=1200, low=1000, high=1500).text(), "1,641"],
        ["d", Estimate(low=70).text(), "5"],
    ]
    write_table(Table("At 50%", ["tagger", "ours", "paper"], rows), tmp_path / "R0.8")
    assert (tmp_path / "R0.8.csv").read_text().splitlines() == [
        "tagger,ours,ours low,ours high,paper",
        "a_b & c,1200.0,1000.0,1500.0,1641",
        "d,,70.0,,5",
    ]
    latex = (tmp_path / "R0.8.tex").read_text()
    assert r"a\_b \& c & 1,200\,$^{+300}_{-200}$ & 1,641 \\" in latex
    assert r"\caption{At 50\%.}" in latex


def test_the_paper_s_values_go_to_their_own_set_up():
    assert (
        paper.rejection((550, 650), 0.8, "gnn-trck+bdt-calo", "classifier", "0.5", "herwig") == 1604
    )
    assert paper.rejection((550, 650), 1.2, "gnn-trck", "top_tagging", "0.5") == 424
    assert paper.rejection((700, 900), 0.8, "bdt-trck", "top_tagging", "0.5") == 166
    assert paper.rejection((700, 900), 1.2, "bdt-trck", "top_tagging", "0.5") is None
    assert paper.efficiency_at_1000((300, 500), 1.2, "gnn-trck") == 27


def test_columns_with_one_heading_are_all_written(tmp_path):
    write_table(Table("Radii", ["R", "paper", "paper"], [["0.8", "1,298", "274"]]), tmp_path / "t")
    assert (tmp_path / "t.csv").read_text().splitlines() == ["R,paper,paper", "0.8,1298,274"]


def test_pile_up_reaches_the_samples_and_renames_only_their_steps(tmp_path):
    def datasets(text):
        (tmp_path / "card.toml").write_text(text)
        return StudyPlan(read_card(tmp_path / "card.toml"), tmp_path).datasets()

    plain, none, some, more = (
        datasets(SMOKE.replace("[simulation]", f"[simulation]\n{line}"))
        for line in ("", "pile_up = 0", "pile_up = 50", "pile_up = 200")
    )
    assert [each.key for each in plain] == [each.key for each in none]
    assert len({each.key for each in plain + some + more}) == 3 * len(plain)
    assert {each.sample.mean_pile_up for each in some} == {50}
    assert some[0].seed == plain[0].seed

    part = 'mixture = [{ process = "top", jets = 5, detector = "CMS", pile_up = 140 },'
    mixed = datasets((STUDIES / "swift.toml").read_text().replace("mixture = [", part))
    assert [each.name for each in mixed if each.sample.mean_pile_up == 140] == [
        "mixture top CMS pile-up 140"
    ]
