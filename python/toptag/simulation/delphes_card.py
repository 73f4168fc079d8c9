"""Which files a Delphes card reads. A card is a Tcl program, so only running it can tell."""

from dataclasses import dataclass
from pathlib import Path

from toptag._base import Error
from toptag.simulation.programs import Programs

READER = Path(__file__).with_name("read_card.tcl")


@dataclass(frozen=True)
class Merger:
    """A module that adds pile-up to each event."""

    name: str
    mean: float
    """Its mean number of collisions."""

    @property
    def file_variable(self) -> str:
        return f"{self.name}::PileUpFile"


@dataclass(frozen=True)
class DelphesCard:
    path: Path
    sources: tuple[str, ...] = ()
    """The names that it sources, directly or not."""
    inputs: tuple[tuple[str, str], ...] = ()
    """Each Tcl variable that tells a module to open a file, with the name that it holds."""
    mergers: tuple[Merger, ...] = ()

    @classmethod
    def evaluate(cls, path: Path) -> "DelphesCard":
        if not path.is_file():
            raise Error(f"{path}: no such Delphes card. Check the path.")
        lines: list[list[str]] = []
        with Programs() as programs:
            programs.run(
                ["tclsh", str(READER), str(path.absolute())],
                Path(),
                lambda line: lines.append(line.rstrip("\n").split("\t")),
                {"LC_ALL": "C.UTF-8"},
            )
        if lines and lines[-1][0] == "error":
            raise Error(
                f"{path}: the card cannot be read ({lines[-1][1]}). Correct it. Note that Delphes "
                "looks for every sourced file from the folder of this card."
            )
        sources = dict.fromkeys(line[1] for line in lines if line[0] == "source")
        inputs = tuple((line[1], line[2]) for line in lines if line[0] == "input")
        mergers = tuple(Merger(line[1], float(line[2])) for line in lines if line[0] == "merger")
        return cls(path, tuple(sources), inputs, mergers)

    def sourced(self, name: str) -> Path:
        return self.path.parent / name.lstrip("/")

    def candidates(self, name: str) -> list[Path]:
        """The different files that an input's name may mean.

        Delphes looks in the working directory, and people also expect the card's folder.
        """
        places = (Path.cwd() / name, self.path.absolute().parent / name)
        return list(dict.fromkeys(place.resolve() for place in places if place.is_file()))

    def locate(self, variable: str, name: str) -> Path:
        found = self.candidates(name)
        if len(found) == 1:
            return found[0]
        problem = f"is ambiguous: it may mean {' or '.join(map(str, found))}"
        if Path(name).is_absolute():
            problem = "does not exist"
        elif not found:
            problem = f"is neither in the working directory, {Path.cwd()}, nor beside the card"
        raise Error(
            f"{self.path}: the file {name} ({variable}) {problem}. "
            "Write the absolute path of the right file in the card."
        )
