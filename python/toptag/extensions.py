"""What to say when a part of toptag is missing from this installation."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from toptag._base import Error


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


@contextmanager
def needs_extra(task: str, extra: str) -> Iterator[None]:
    """Wraps the import of an optional package."""
    try:
        yield
    except ImportError as problem:
        raise Error(
            f"{task} needs a package that did not load ({problem}). "
            f"Install toptag with its extra: pip install '.[{extra}]'."
        ) from None


def has_root_parts() -> bool:
    return find_spec("toptag._core") is not None


def has_torch() -> bool:
    return all(map(find_spec, ("torch", "safetensors", "onnx", "onnxscript")))


def may_have_gpu() -> bool:
    """By the drivers of NVIDIA, AMD and WSL, since asking Torch takes a second of importing."""
    return any(Path("/dev", name).exists() for name in ("nvidiactl", "kfd", "dxg")) and has_torch()


def require_torch(task: str) -> None:
    if not has_torch():
        raise Error(
            f"{task} needs Torch. Install toptag with its extra: pip install '.[networks]'."
        )
