"""What ships the default taggers, and what measures them for their model card."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
CARD = ROOT / "benchmarks" / "studies" / "swift.toml"
STUDY = ROOT / "build" / "swift"
WORK = ROOT / "build" / "default-tagger"
WINDOW = (200.0, 4000.0)
