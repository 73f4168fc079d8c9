"""A self-contained HTML page, whose plots are also saved as PDF."""

import base64
import io
import re
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure

from toptag.report.table import Table

SCREEN_DPI = 144


@dataclass(frozen=True)
class Plot:
    png: str
    pdf: str
    width: int
    caption: str


class Page:
    def __init__(self, title: str, folder: Path) -> None:
        self._title, self.folder = title, folder
        self._sections: list[tuple[str, list[Table | Plot | str]]] = []
        (folder / "plots").mkdir()

    def section(self, heading: str) -> None:
        self._sections.append((heading, []))

    def add(self, *items: Table | str) -> None:
        self._sections[-1][1].extend(items)

    def plot(self, name: str, figure: Figure, caption: str) -> None:
        stem = "plots/" + re.sub(r"[^\w+.-]", "_", name)
        while (self.folder / f"{stem}.pdf").exists():
            stem += "_"
        image = io.BytesIO()
        figure.savefig(image, format="png", dpi=SCREEN_DPI)
        figure.set_layout_engine("none")  # The layout is solved by now.
        figure.savefig(self.folder / f"{stem}.pdf", metadata={"CreationDate": None})
        png = base64.b64encode(image.getvalue()).decode()
        self._sections[-1][1].append(
            Plot(png, f"{stem}.pdf", round(figure.get_figwidth() * 90), caption)
        )

    def write(self) -> None:
        templates = Environment(loader=PackageLoader("toptag.report", "."), autoescape=True)
        html = templates.get_template("page.html").render(
            title=self._title, sections=self._sections
        )
        (self.folder / "report.html").write_text(html, encoding="utf-8", errors="replace")
