"""Installs conda-forge's micromamba into a folder, for machines without a conda client."""

import asyncio
import sys

import rattler


async def install_micromamba(prefix: str) -> None:
    packages = await rattler.solve(
        ["conda-forge"], ["micromamba"], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(packages, target_prefix=prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install_micromamba(sys.argv[1]))
