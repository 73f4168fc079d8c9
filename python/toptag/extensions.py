"""What to say when a part of toptag is missing from this installation."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec

from toptag._kernels import Error


@contextmanager
def needs_root(task: str) -> Iterator[None]:
    """Wraps the import of an extension that a ROOT-free build lacks."""
    try:
        yield
    except ImportError as problem:
        raise Error(
            f"{task} needs toptag's ROOT parts, which did not load ({problem}). "
            "Use an installation made by ./run."
        ) from None


def has_root_parts() -> bool:
    return find_spec("toptag._core") is not None


def has_gpu() -> bool:
    """Whether there is a Torch that sees one."""
    return bool(find_spec("torch") and import_module("torch").cuda.is_available())


def require_torch(task: str) -> None:
    if not all(map(find_spec, ("torch", "safetensors", "onnx"))):
        raise Error(
            f"{task} needs Torch. Install toptag with its extra: pip install '.[networks]'."
        )
