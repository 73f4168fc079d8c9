#!/usr/bin/env bash
# Style, types and layering. Run it as ./run lint.
set -euo pipefail
ruff check .
ruff format --check .
mypy
lint-imports --no-cache
find . -path ./build -prune -o \( -name '*.cpp' -o -name '*.hpp' -o -name '*.C' \) -print0 |
    xargs -0 clang-format --dry-run --Werror
