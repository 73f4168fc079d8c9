"""Herwig's own environment, created on first use: it cannot be installed beside Delphes."""

import fcntl
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from toptag._base import Error
from toptag.progress import progress_bar
from toptag.simulation.programs import Programs, cache_folder, find_program

PACKAGE = "herwig=7.3.0"
# Herwig's default PDFs are a download. Pythia's default is at hand, and makes the showers differ
# in nothing but themselves.
PDF = "NNPDF23_lo_as_0130_qed"
FLAVOURS = ["-5", "-4", "-3", "-2", "-1", "1", "2", "3", "4", "5", "21"]
PDF_INFO = """\
SetDesc: NNPDF2.3 QCD+QED LO as Pythia 8 ships it, without its top and photon
Format: lhagrid1
DataVersion: 1
NumMembers: 1
Particle: 2212
Flavors: [{flavours}]
OrderQCD: 0
FlavorScheme: variable
NumFlavors: 5
ErrorType: replicas
XMin: {x[0]}
XMax: {x[1]}
QMin: {q[0]}
QMax: {q[1]}
MZ: 91.1876
MUp: 0
MDown: 0
MStrange: 0
MCharm: 1.414
MBottom: 4.75
MTop: 175
AlphaS_MZ: 0.130
AlphaS_MassReference: 91.1876
AlphaS_Reference: 0.130
AlphaS_OrderQCD: 0
AlphaS_Type: ode
"""


@dataclass(frozen=True)
class Herwig:
    home: Path

    @property
    def prefix(self) -> Path:
        return self.home / "env"

    @property
    def environment(self) -> dict[str, str]:
        return {"LHAPDF_DATA_PATH": f"{self.home / 'pdf'}:{self.prefix / 'share' / 'LHAPDF'}"}

    def command(self, *arguments: str) -> list[str]:
        libraries = [f"-L{self.prefix / 'lib' / name}" for name in ("Herwig", "ThePEG")]
        repository = f"--repo={self.home / 'defaults.rpo'}"
        return [str(self.prefix / "bin" / "Herwig"), *arguments, *libraries, repository]


def installed_herwig(programs: Programs) -> Herwig:
    cache = cache_folder()
    herwig = Herwig(cache / PACKAGE.replace("=", "-"))
    ready = herwig.home / "ready"
    if not ready.exists():
        with (cache / "herwig.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not ready.exists():
                with progress_bar(f"Installing Herwig in {herwig.home}"):
                    _install(herwig, programs)
                ready.touch()
    return herwig


def _install(herwig: Herwig, programs: Programs) -> None:
    client = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if client is None:
        raise Error("Installing Herwig needs micromamba, mamba or conda on the PATH. Add one.")
    shutil.rmtree(herwig.home, ignore_errors=True)
    herwig.home.mkdir()
    channel = ["--override-channels", "--channel", "conda-forge"]
    programs.run(
        [client, "create", "--yes", "--prefix", str(herwig.prefix), *channel, PACKAGE],
        herwig.home,
    )
    _write_pdf(herwig.home / "pdf" / PDF)
    defaults = shutil.copytree(
        herwig.prefix / "share" / "Herwig" / "defaults", herwig.home / "defaults"
    )
    (defaults / "PDF.in").write_text(re.sub(r"CT14n?lo", PDF, (defaults / "PDF.in").read_text()))
    programs.run(
        herwig.command("init", "HerwigDefaults.in"), defaults, environment=herwig.environment
    )


def _write_pdf(folder: Path) -> None:
    """Pythia's grid has LHAPDF's format: a header, x and Q knots, flavours, and values."""
    grids = find_program("pythia8-config").parents[1] / "share" / "Pythia8" / "pdfdata"
    header, grid, _ = (grids / f"{PDF}_0000.dat").read_text().split("---\n")
    x, q, *table = (line.split() for line in grid.splitlines())
    kept = [table[0].index(flavour) for flavour in FLAVOURS]
    rows = [x, q, *([row[column] for column in kept] for row in table)]
    folder.mkdir(parents=True)
    text = "".join(" ".join(row) + "\n" for row in rows)
    (folder / f"{PDF}_0000.dat").write_text(f"{header}---\n{text}---\n")
    ranges = {"x": (float(x[0]), float(x[-1])), "q": (float(q[0]), float(q[-1]))}
    (folder / f"{PDF}.info").write_text(PDF_INFO.format(flavours=", ".join(FLAVOURS), **ranges))
