"""`python -m toptag`, which is how `torchrun` starts it."""

from toptag.cli import main

main()
