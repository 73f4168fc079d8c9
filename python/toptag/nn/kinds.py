"""The networks that toptag can train. This list does not load Torch."""

from dataclasses import dataclass

from toptag._base import builder_collections
from toptag.formats.manifest import NetworkInputs


@dataclass(frozen=True)
class NetworkKind:
    name: str
    implementation: str
    """The module and the class."""
    builder: str
    """The C++ core's builder of its inputs."""
    view: str = "eflow"
    builder_version: int = 1
    epochs: int = 35
    seconds_per_jet: tuple[float, float] = (0.003, 0.001)
    """Of an epoch's training and of scoring, on one Zen 5 core. Only `--dry-run` reads them."""
    gains_from_gpu: bool = True
    """In scoring, where the building of inputs can take most of the time."""

    @property
    def inputs(self) -> NetworkInputs:
        return NetworkInputs(builder=self.builder, version=self.builder_version, view=self.view)

    @property
    def collections(self) -> dict[str, list[str]]:
        """Those of a jet file that it reads, with their fields."""
        return builder_collections(self.builder, self.builder_version, self.view)


RESNET, LORENTZNET = "toptag.nn.resnet:ResNet", "toptag.nn.lorentznet:LorentzNet"
NETWORKS = (
    NetworkKind("cnn-calo", RESNET, "image", "tower", seconds_per_jet=(0.0032, 0.0007)),
    NetworkKind("cnn-trck", RESNET, "image", seconds_per_jet=(0.0032, 0.0007)),
    NetworkKind("gnn-calo", LORENTZNET, "graph", "tower", seconds_per_jet=(0.003, 0.0011)),
    NetworkKind("gnn-trck", LORENTZNET, "graph", seconds_per_jet=(0.0055, 0.0012)),
    NetworkKind(
        "swift",
        "toptag.nn.swift:Swift",
        "clusters",
        epochs=10,
        seconds_per_jet=(0.00014, 0.00006),
        gains_from_gpu=False,
    ),
)
