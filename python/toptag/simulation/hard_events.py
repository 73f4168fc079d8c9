"""Pythia's hard events as an LHE file, so that two showers can start from the same ones."""

from dataclasses import replace

from toptag.simulation import pythia
from toptag.simulation.lhe import LheFile
from toptag.simulation.programs import simulator
from toptag.simulation.shard import LHE_FILE, ShardJob

COMMANDS_FILE, HARD_FILE = "hard.cmnd", "hard.lhe"


def from_hard_events(job: ShardJob) -> ShardJob:
    """The job that showers them. They depend on the process and the shard, not on the shower."""
    sample, folder = job.sample, job.folder
    (folder / COMMANDS_FILE).write_text(pythia.commands(sample, job.shard))
    job.programs.run([simulator(), "--hard-events", COMMANDS_FILE, HARD_FILE], folder)
    lhe = LheFile.scan(folder / HARD_FILE)
    lhe.divide([(folder / LHE_FILE, job.shard.events)])
    return replace(job, sample=replace(sample, lhe=lhe, b_quarks=False, shares_hard_events=False))
