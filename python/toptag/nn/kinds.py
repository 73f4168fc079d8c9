"""The networks that toptag can train. This list does not load Torch."""

from dataclasses import dataclass, replace

from toptag._base import builder_collections
from toptag.arguments import RecipeName
from toptag.formats.manifest import NetworkInputs
from toptag.formats.offers import Offer

BUDGET_EPOCHS = 10


@dataclass(frozen=True)
class NetworkKind:
    name: str
    implementation: str
    """The module and the class."""
    builder: str
    """The C++ core's builder of its inputs."""
    view: str = "eflow"
    builder_version: int = 1
    paper_epochs: int | None = 35
    """None if it is not the paper's, and so has only the budget recipe."""
    seconds_per_jet: tuple[float, float] = (0.003, 0.001)
    """Of an epoch's training and of scoring, on one Zen 5 core. Only `--dry-run` reads them."""
    gains_from_gpu: bool = True
    """In scoring, where the building of inputs can take most of the time."""
    is_adaptive: bool = False
    """Whether it reads what jets offer, and has cuts that hold at every pT."""
    class_weights: tuple[float, float, float] = (1, 1, 1)
    """In training: of the background, of tops, and of each further signal."""

    @property
    def inputs(self) -> NetworkInputs:
        return NetworkInputs(builder=self.builder, version=self.builder_version, view=self.view)

    def epochs(self, recipe: RecipeName | None) -> int:
        return (recipe != "budget" and self.paper_epochs) or BUDGET_EPOCHS

    def collections(self, offer: Offer) -> dict[str, list[str]]:
        """Those that it reads of jets with this offer, with their fields."""
        return builder_collections(self.builder, self.builder_version, self.view, [*offer])


RESNET, LORENTZNET = "toptag.nn.resnet:ResNet", "toptag.nn.lorentznet:LorentzNet"
FIRST_SWIFT = NetworkKind(
    "swift",
    "toptag.nn.first_swift:FirstSwift",
    "clusters",
    paper_epochs=None,
    seconds_per_jet=(0.00014, 0.00006),
    gains_from_gpu=False,
)
"""That of releases up to 0.4, whose stored taggers can still be scored and fine-tuned."""
SWIFT = replace(
    FIRST_SWIFT,
    implementation="toptag.nn.swift:Swift",
    builder_version=2,
    seconds_per_jet=(0.0003, 0.00014),
    is_adaptive=True,
    # Cuts lie far out in the background's tail, and its weight draws the network's effort there.
    class_weights=(2.5, 1, 0.5),
)
NETWORKS = (
    NetworkKind("cnn-calo", RESNET, "image", "tower", seconds_per_jet=(0.0032, 0.0007)),
    NetworkKind("cnn-trck", RESNET, "image", seconds_per_jet=(0.0032, 0.0007)),
    NetworkKind("gnn-calo", LORENTZNET, "graph", "tower", seconds_per_jet=(0.003, 0.0011)),
    NetworkKind("gnn-trck", LORENTZNET, "graph", seconds_per_jet=(0.0055, 0.0012)),
    SWIFT,
)


def released_kind(kind: NetworkKind) -> NetworkKind:
    """With the inputs that the authors' weights have learnt from."""
    return replace(kind, builder="turned_image") if kind.builder == "image" else kind


def kind_of(name: str, inputs: NetworkInputs) -> NetworkKind | None:
    """That of a stored tagger's network."""
    kinds = (*NETWORKS, *map(released_kind, NETWORKS), FIRST_SWIFT)
    return next((kind for kind in kinds if (kind.name, kind.inputs) == (name, inputs)), None)
