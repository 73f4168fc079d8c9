"""A user's file of Pythia commands."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from toptag._base import Error

# Pythia takes any line that starts otherwise for a comment, and needs no equals sign.
COMMAND = re.compile(r"\s*([A-Za-z0-9][^\s=]*)\s*=?\s*(.*)")
COMMENTED_OUT = re.compile(r"^[ \t]*/\*.*?^[ \t]*\*/", re.MULTILINE | re.DOTALL)
TRUE = ("on", "true", "yes", "ok", "1")
MAX_NESTING = 10
PROTONS = ("2212", "-2212")
OWN_SHOWER = "Run Pythia and Delphes yourself, and give toptag the Delphes file."
REFUSED_WHEN_ON = ("jetmatching:merge", "powheg:veto")


@dataclass(frozen=True)
class PythiaFile:
    path: Path
    commands: tuple[tuple[str, str], ...]
    """Each setting with its value, those of included files in their place."""

    @classmethod
    def read(cls, path: Path) -> "PythiaFile":
        file = cls(path, tuple(_commands(path, 0)))
        file._check()
        return file

    @property
    def lines(self) -> list[str]:
        return [f"{name} = {value}" for name, value in self.commands]

    @property
    def digest(self) -> str:
        return hashlib.sha256("\n".join(self.lines).encode()).hexdigest()[:16]

    def value(self, name: str) -> str | None:
        """The last that it gives to this setting, without any comment."""
        values = [value for each, value in self.commands if each.lower() == name.lower()]
        return re.split(r"[\s!#]", values[-1])[0].lower() if values else None

    def number(self, name: str) -> float | None:
        value = self.value(name)
        try:
            return None if value is None else float(value)
        except ValueError:
            raise Error(f"{self.path}: {name} is {value!r}. Give a number.") from None

    def flag(self, name: str) -> bool | None:
        value = self.value(name)
        return None if value is None else value in TRUE

    def collider(self, energy: float | None, mpi: bool) -> tuple[float | None, bool]:
        """The energy in TeV and whether there are MPI, from this file and from the options."""
        if (in_gev := self.number("Beams:eCM")) is not None:
            energy = file_energy(self.path, in_gev / 1000, energy)
        own_mpi = self.flag("PartonLevel:MPI")
        if mpi and own_mpi is False:
            raise Error(f"{self.path}: it switches MPI off. Leave --mpi out, or remove that line.")
        return energy, mpi or bool(own_mpi)

    def _check(self) -> None:
        if not self.commands:
            raise Error(f"{self.path}: it has no Pythia commands. Switch on a process in it.")
        if self.value("Beams:LHEF") or self.number("Beams:frameType") in (4, 5):
            raise Error(f"{self.path}: it reads an LHE file. Give that file with --lhe instead.")
        beams = (self.value(name) or PROTONS[0] for name in ("Beams:idA", "Beams:idB"))
        if self.number("Beams:frameType") not in (None, 1) or not set(beams) <= set(PROTONS):
            raise Error(
                f"{self.path}: its beams are not protons with one energy, Beams:eCM. {OWN_SHOWER}"
            )
        for name, _ in self.commands:
            is_merging = name.lower().startswith("merging:do") or name.lower() in REFUSED_WHEN_ON
            if name.lower() == "main:subrun" or (is_merging and self.flag(name)):
                raise Error(f"{self.path}: toptag cannot run {name}. {OWN_SHOWER}")


def file_energy(path: Path, own: float, asked: float | None) -> float:
    """In TeV. A file that states an energy has the last word."""
    if asked is not None and not abs(asked - own) < 1e-6:
        raise Error(
            f"{path}: its events are at {own:g} TeV, not {asked:g} TeV. Leave --energy out."
        )
    return own


def _commands(path: Path, depth: int) -> Iterator[tuple[str, str]]:
    if depth > MAX_NESTING:
        raise Error(f"{path}: it includes itself. Remove that line.")
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as problem:
        raise Error(f"{path}: cannot be read ({problem.strerror}). Check the path.") from None
    for line in COMMENTED_OUT.sub("", text).splitlines():
        if not (found := COMMAND.match(line)):
            continue
        name, value = found[1], found[2].strip()
        if name.lower() == "include":
            yield from _commands(_located(value, path), depth + 1)
        elif name.lower() == "slha:file":  # Pythia runs in another folder.
            yield name, str(_located(value, path))
        else:
            yield name, value


def _located(value: str, file: Path) -> Path:
    name = re.split(r"\s*[!#]", value)[0]
    places = (Path.cwd() / name, file.absolute().parent / name)
    found = list(dict.fromkeys(place.resolve() for place in places if place.is_file()))
    if len(found) != 1:
        problem = "is both in" if found else "is neither in"
        raise Error(
            f"{file}: {name} {problem} the working directory {'and' if found else 'nor'} beside "
            "this file. Write the absolute path of the right one."
        )
    return found[0]
