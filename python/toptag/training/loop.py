"""The training loop."""

import hashlib
import math
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from scipy.special import log_softmax
from torch import Tensor

from toptag._base import Error, JetBatch
from toptag.arrays import Floats, Indices
from toptag.formats.manifest import Epoch, FitSettings, best_epoch
from toptag.nn.hardware import mixed_precision, torch_threads
from toptag.nn.inference import TorchRunner
from toptag.nn.network import Network
from toptag.progress import Bar, progress_bar
from toptag.training.checkpoint import Position, TrainingState
from toptag.training.importance_sampling import sample_epoch
from toptag.training.muon import muon_and_adam
from toptag.training.ranks import Ranks

CHECKPOINT_SECONDS = 30
NORM_MOMENTUM = 0.1
# Reading the loss makes the processor wait for a GPU, so it is read only now and then.
STEPS_PER_CHECK = 10


@dataclass(frozen=True)
class LoadedExamples:
    jets: JetBatch
    targets: Indices
    weights: Floats

    def digest(self) -> bytes:
        """Of all that the network learns from."""
        parts = (self.targets, self.weights.astype(np.float32), np.uint64(self.jets.checksum()))
        return hashlib.sha256(b"".join(part.tobytes() for part in parts)).digest()


def optimisers_of(network: Network) -> list[torch.optim.Optimizer]:
    """They share the rate."""
    decay = network.recipe.weight_decay
    if network.recipe.optimiser == "muon":
        return muon_and_adam(network, decay)
    return [torch.optim.AdamW(network.parameters(), weight_decay=decay, foreach=True)]


@dataclass(frozen=True)
class Batch:
    rows: Indices
    """Those of all ranks. The other fields are this rank's."""
    labels: Tensor
    shares: Tensor
    inputs: tuple[Tensor, ...]


@dataclass(frozen=True)
class Fit:
    """One training run. Its course depends on the seed, but not on where it was interrupted."""

    training: LoadedExamples
    validation: LoadedExamples
    settings: FitSettings
    ranks: Ranks
    threads: int
    checkpoint: Path
    start: str | None = None
    """The identity of the trained network that it starts from."""

    @property
    def steps_per_epoch(self) -> int:
        return math.ceil(len(self.training.jets) / self.settings.batch_size)

    @property
    def steps(self) -> int:
        return self.settings.epochs * self.steps_per_epoch

    def run(self, network: Network) -> tuple[Epoch, ...]:
        """Leave `network` with the weights of its best epoch, and return the history."""
        if len(self.training.jets) // self.steps_per_epoch < self.ranks.size:
            raise Error(f"The batch is too small for {self.ranks.size} ranks. Raise --batch-size.")
        device = self.ranks.device
        network.to(device)
        optimisers = optimisers_of(network)
        identity = f"{type(network).__name__}{self.settings}{self.start}".encode()
        fingerprint = hashlib.sha256(identity + self.training.digest() + self.validation.digest())
        state = TrainingState(network, optimisers, Position(fingerprint=fingerprint.hexdigest()))
        if network.recipe.importance_sampling:
            state.errors["latest"] = torch.ones(len(self.training.jets))
        if self.checkpoint.exists():
            state.resume(self.checkpoint)
        with (
            torch_threads(self.threads),
            torch.random.fork_rng(devices=[device] if device.type == "cuda" else []),
            progress_bar("Training", self.steps, shown=self.ranks.rank == 0) as bar,
        ):
            while state.position.step < self.steps:
                self._finish_epoch(state, bar)
        network.load_state_dict(state.best)
        return state.position.history

    def _finish_epoch(self, state: TrainingState, bar: Bar) -> None:
        history = state.position.history
        best = f", best accuracy {best_epoch(history).accuracy:.2%}" if history else ""
        bar.describe(f"Epoch {len(history) + 1} of {self.settings.epochs}{best}")
        loss_sum = torch.tensor(
            state.position.loss_sum, dtype=torch.float64, device=self.ranks.device
        )
        saved_at = time.monotonic()
        state.network.train()
        for step, batch in self._batches(state):
            loss_sum += self._step(state, step, batch)
            bar.update(step + 1, self.steps)
            if (step + 1) % self.steps_per_epoch and (step + 1) % STEPS_PER_CHECK == 0:
                self._require_finite(float(loss_sum), step)
                if time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                    self._save(state, step=step + 1, loss_sum=float(loss_sum))
                    saved_at = time.monotonic()

        self.ranks.share_first(state.network.buffers())
        validation_loss, accuracy = self._validate(state.network)
        self._require_finite(float(loss_sum) + validation_loss, step)
        epoch = Epoch(
            number=len(history) + 1,
            loss=float(loss_sum) / self.steps_per_epoch,
            validation_loss=validation_loss,
            accuracy=accuracy,
        )
        if best_epoch((*history, epoch)) is epoch:
            state.best = {name: value.clone() for name, value in state.network.state_dict().items()}
        if state.errors:
            state.errors["drawn"] = state.errors["latest"].clone()
        self._save(state, step=step + 1, loss_sum=0, history=(*history, epoch))

    def _batches(self, state: TrainingState) -> Iterator[tuple[int, Batch]]:
        """This rank's batches for the rest of the epoch, each built while the last one trains."""
        network, first = state.network, state.position.step
        epoch, start = divmod(first, self.steps_per_epoch)
        errors = state.errors["drawn"].numpy() if "drawn" in state.errors else None
        random = np.random.default_rng([self.settings.seed, epoch])
        order, weights = sample_epoch(self.training.weights, errors, random)
        smearing_seeds = random.integers(1, 2**31 - 1, len(order))
        batches = np.array_split(np.arange(len(order)), self.steps_per_epoch)[start:]

        def build(draws: Indices) -> Batch:
            own = draws[self.ranks.rank :: self.ranks.size]
            jets = self.training.jets.take(order[own])
            return Batch(
                order[draws],
                torch.from_numpy(self.training.targets[order[own]]),
                torch.from_numpy((weights[own] / len(draws)).astype(np.float32)),
                network.inputs(
                    jets.smeared(smearing_seeds[own[0]]) if network.recipe.smearing else jets
                ),
            )

        with ThreadPoolExecutor(1) as builder:
            upcoming = builder.submit(build, batches[0])
            for index in range(len(batches)):
                ready = upcoming.result()
                if index + 1 < len(batches):
                    upcoming = builder.submit(build, batches[index + 1])
                yield first + index, ready

    def _step(self, state: TrainingState, step: int, batch: Batch) -> Tensor:
        """Take one optimiser step, and return the batch's loss."""
        network, device = state.network, self.ranks.device
        seed = np.random.SeedSequence([self.settings.seed, step, self.ranks.rank]).generate_state(1)
        generator = (
            torch.cuda.default_generators[device.index]
            if device.type == "cuda"
            else torch.default_generator
        )
        generator.manual_seed(int(seed[0]))

        # The first batches replace batch norm's start values. Their variance of 1 would otherwise
        # swamp that of images, a million times smaller, for hundreds of steps.
        for layer in network.modules():
            if isinstance(layer, torch.nn.BatchNorm1d | torch.nn.BatchNorm2d):
                layer.momentum = max(NORM_MOMENTUM, 1 / (step + 1))

        labels, shares, *inputs = (
            tensor.to(device, non_blocking=True)
            for tensor in (batch.labels, batch.shares, *batch.inputs)
        )
        with mixed_precision(device, self.settings.mixed_precision):
            logits = network(*inputs)
        losses = torch.nn.functional.cross_entropy(logits.float(), labels, reduction="none")
        loss = losses @ shares
        if state.errors:
            errors = torch.zeros(len(batch.rows), device=device)
            errors[self.ranks.rank :: self.ranks.size] = -torch.expm1(-losses.detach())
            state.errors["latest"].numpy()[batch.rows] = self.ranks.total(errors).cpu().numpy()
        network.zero_grad()
        torch.autograd.backward(loss)
        if self.ranks.size > 1:
            self._sum_gradients(network)
        rate = self.settings.rate * network.recipe.schedule(step / self.steps)
        for optimiser in state.optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        return self.ranks.total(loss.detach())

    def _sum_gradients(self, network: Network) -> None:
        # They come to a megabyte, so one exchange a step is cheaper than DDP's overlapped ones.
        gradients = [p.grad for p in network.parameters() if p.grad is not None]
        totals = self.ranks.total(torch.cat([gradient.flatten() for gradient in gradients]))
        for gradient, total in zip(
            gradients, torch.split(totals, [g.numel() for g in gradients]), strict=True
        ):
            gradient.copy_(total.view(gradient.shape))

    def _validate(self, network: Network) -> tuple[float, float]:
        """The weighted loss and accuracy."""
        rows = np.arange(self.ranks.rank, len(self.validation.jets), self.ranks.size)
        logits = TorchRunner(network).logits(self.validation.jets.take(rows), self.threads)
        targets = self.validation.targets[rows]
        losses = -log_softmax(logits.astype(np.float64), axis=1)[np.arange(len(rows)), targets]
        is_correct = logits.argmax(axis=1) == targets
        shares = self.validation.weights[rows] / self.validation.weights.sum()
        totals = self.ranks.total(torch.tensor([(shares * losses).sum(), shares[is_correct].sum()]))
        return float(totals[0]), float(totals[1])

    def _require_finite(self, loss: float, step: int) -> None:
        if not math.isfinite(loss):
            if self.ranks.rank == 0:
                self.checkpoint.unlink(missing_ok=True)  # It could only lead here again.
            raise Error(
                f"The loss turned NaN or infinite in epoch {step // self.steps_per_epoch + 1}. "
                f"Lower --rate from {self.settings.rate:g}, or pass --no-mixed-precision."
            )

    def _save(self, state: TrainingState, **changes: object) -> None:
        state.position = state.position.model_copy(update=changes)
        if self.ranks.rank == 0:
            state.save(self.checkpoint)
