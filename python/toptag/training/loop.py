"""The training loop."""

import hashlib
import math
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from scipy.special import log_softmax
from torch import Tensor

from toptag._base import Error
from toptag.arrays import Floats, Indices
from toptag.formats.manifest import Epoch, FitSettings, best_epoch
from toptag.formats.offers import EVERYTHING, KINDS, cases_within, withholding
from toptag.jets.batches import Block
from toptag.nn.hardware import mixed_precision, repeatable_convolutions, torch_threads
from toptag.nn.inference import TorchRunner
from toptag.nn.network import Network
from toptag.progress import Bar, progress_bar
from toptag.training.batches import Batch, BufferDraws, scarcity
from toptag.training.checkpoint import Position, TrainingState
from toptag.training.importance_sampling import remembered
from toptag.training.muon import muon_and_adam
from toptag.training.ranks import Ranks
from toptag.training.stream import Stream, size_of

CHECKPOINT_SECONDS = 30
NORM_MOMENTUM = 0.1
# Reading the loss makes the processor wait for a GPU, so it is read only now and then.
STEPS_PER_CHECK = 10


@dataclass(frozen=True)
class Fitted:
    network: Network
    history: tuple[Epoch, ...]
    handover: bytes | None
    """The state from which the next round goes on, if there is one."""


@dataclass(frozen=True)
class Fit:
    """One training run. Its course depends on the seed, but not on where it was interrupted."""

    training: Stream
    validation: Stream
    settings: FitSettings
    ranks: Ranks
    threads: int
    checkpoint: Path
    start: str | None = None
    """The identity of the trained network that it starts from."""
    handover: bytes | None = None
    """The state in which the last round ended."""

    @property
    def steps_per_epoch(self) -> int:
        return math.ceil(len(self.training) / self.settings.batch_size)

    @property
    def steps(self) -> int:
        return self.settings.epochs * self.steps_per_epoch

    def run(self, network: Network) -> Fitted:
        """Leave `network` with the weights of its best epoch."""
        if len(self.training) // self.steps_per_epoch < self.ranks.size:
            raise Error(f"The batch is too small for {self.ranks.size} ranks. Raise --batch-size.")
        device = self.ranks.device
        network.to(device)
        optimisers = self._optimisers(network)
        identity = f"{type(network).__name__}{self.settings}{self.start}".encode()
        fingerprint = hashlib.sha256(identity + self.training.digest() + self.validation.digest())
        state = TrainingState(network, optimisers, Position(fingerprint=fingerprint.hexdigest()))
        if network.recipe(self.settings.recipe).importance_sampling:
            state.errors["latest"] = torch.full((len(self.training),), math.nan, dtype=torch.half)
        if self.checkpoint.exists():
            state.resume(self.checkpoint)
        elif self.handover:
            state.take_over(self.handover)
        with (
            torch_threads(self.threads),
            repeatable_convolutions(),
            torch.random.fork_rng(devices=[device] if device.type == "cuda" else []),
            progress_bar("Training", self.steps, shown=self.ranks.rank == 0) as bar,
        ):
            while state.position.step < self.steps:
                self._finish_epoch(state, bar)
        handover = state.handover() if self.settings.round < self.settings.rounds else None
        network.load_state_dict(state.best)
        return Fitted(network, state.position.history, handover)

    def _optimisers(self, network: Network) -> list[torch.optim.Optimizer]:
        """They share the rate."""
        recipe = network.recipe(self.settings.recipe)
        decay = recipe.weight_decay * (scarcity(self.training) ** 2 if recipe.smearing else 1)
        if recipe.optimiser == "muon":
            return muon_and_adam(network, decay, self.settings.mixed_precision)
        return [torch.optim.AdamW(network.parameters(), weight_decay=decay, foreach=True)]

    def _finish_epoch(self, state: TrainingState, bar: Bar) -> None:
        history = state.position.history
        merit = self.settings.keeps_best
        best = f", best accuracy {best_epoch(history, merit).accuracy:.2%}" if history else ""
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

        validation_loss, accuracy = self._validate(state.network)
        self._require_finite(float(loss_sum) + validation_loss, step)
        epoch = Epoch(
            number=len(history) + 1,
            loss=float(loss_sum) / self.steps_per_epoch,
            validation_loss=validation_loss,
            accuracy=accuracy,
        )
        if best_epoch((*history, epoch), merit) is epoch:
            state.best = {name: value.clone() for name, value in state.network.state_dict().items()}
        self._save(state, step=step + 1, loss_sum=0, history=(*history, epoch))

    def _batches(self, state: TrainingState) -> Iterator[tuple[int, Batch]]:
        """This rank's batches for the rest of the epoch."""
        first = state.position.step
        epoch = first // self.steps_per_epoch
        buffers = self.training.buffers(self._random(epoch))
        shares = np.cumsum([0, *map(size_of, buffers)]) / len(self.training)
        edges = np.rint((epoch + shares) * self.steps_per_epoch).astype(int).tolist()
        spans = [range(*pair) for pair in pairwise(edges)]
        if not all(spans):
            raise Error("A batch holds more jets than are read at a time. Lower --batch-size.")
        left = [index for index, steps in enumerate(spans) if steps.stop > first]
        with closing(self.training.read([buffers[index] for index in left])) as read:
            for steps in (spans[index] for index in left):
                skipped = max(first - steps.start, 0)
                draws = self._draw(state, next(read), steps, is_new=not skipped)
                yield from enumerate(
                    draws.batches(state.network, self.ranks, skipped), steps[skipped]
                )
                del draws

    def _random(self, *place: int) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, self.settings.round, *place])

    def _draw(self, state: TrainingState, buffer: Block, steps: range, is_new: bool) -> BufferDraws:
        if state.errors and is_new:
            errors = state.errors["latest"].numpy()[buffer.places]
            unseen = np.flatnonzero(np.isnan(errors))
            errors[unseen] = 1
            if len(unseen) and (steps.start or self.start):  # A trained network can tell.
                errors[unseen] = self._first_errors(state.network, buffer, unseen)
                state.network.train()
            # Jets that are never drawn must not count as unseen again.
            state.errors["latest"].numpy()[buffer.places] = errors
            state.errors["drawn"] = torch.from_numpy(errors)
        drawn = state.errors["drawn"].numpy() if state.errors else None
        random = self._random(steps.start, steps.stop)
        smears = state.network.recipe(self.settings.recipe).smearing
        return BufferDraws(
            self.training, buffer, drawn, len(steps), self.settings.batch_size, smears, random
        )

    def _first_errors(self, network: Network, buffer: Block, rows: Indices) -> Floats:
        """In the poorest input case, where the most jets are hard."""
        # oneDNN keeps memory for each size of batch that it meets, so all are full.
        size = network.cpu_batch_size * self.ranks.size
        padded = np.resize(rows, math.ceil(len(rows) / size) * size)
        jets = buffer.jets.take(padded)
        if network.kind.is_adaptive:
            jets = jets.with_less(**withholding(frozenset([KINDS])))
        block = Block(buffer.places[padded], jets)
        losses = self._judge(network, self.training, block, self.settings.mixed_precision)[0]
        errors: Floats = -np.expm1(-losses[: len(rows)])
        return errors

    def _step(self, state: TrainingState, step: int, batch: Batch) -> Tensor:
        """Take one optimiser step, and return the batch's loss."""
        network, device = state.network, self.ranks.device
        generator = (
            torch.cuda.default_generators[device.index]
            if device.type == "cuda"
            else torch.default_generator
        )
        generator.manual_seed(int(self._random(step, self.ranks.rank, 1).integers(2**63)))

        # The first batches replace batch norm's start values. Their variance of 1 would otherwise
        # swamp that of images, a million times smaller, for hundreds of steps.
        for layer in () if self.handover else network.modules():
            if isinstance(layer, torch.nn.BatchNorm1d | torch.nn.BatchNorm2d):
                layer.momentum = max(NORM_MOMENTUM, 1 / (step + 1))

        labels, shares, *inputs = (
            tensor.to(device, non_blocking=True)
            for tensor in (batch.labels, batch.shares, *batch.inputs)
        )
        own_size = self.settings.batch_size // self.ranks.size
        gains = device.type != "cpu" or own_size >= network.least_bfloat16_batch
        with mixed_precision(device, self.settings.mixed_precision and gains):
            logits = network(*inputs)
        losses = torch.nn.functional.cross_entropy(logits.float(), labels, reduction="none")
        loss = losses @ shares
        network.zero_grad()
        torch.autograd.backward(loss)
        if self.ranks.size > 1:
            self._sum_gradients(network)
        schedule = network.recipe(self.settings.recipe).schedule
        rate = self.settings.rate * schedule(self.settings.done(step / self.steps))
        for optimiser in state.optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        if state.errors:  # Last, since it waits for a GPU.
            errors = torch.zeros(len(batch.places), device=device)
            errors[self.ranks.rank :: self.ranks.size] = -torch.expm1(-losses.detach())
            latest = state.errors["latest"].numpy()
            latest[batch.places] = remembered(
                latest[batch.places], self.ranks.total(errors).cpu().numpy()
            )
        return self.ranks.total(loss.detach())

    def _sum_gradients(self, network: Network) -> None:
        # They come to a megabyte, so one exchange a step is cheaper than DDP's overlapped ones.
        gradients = [p.grad for p in network.parameters() if p.grad is not None]
        totals = self.ranks.total(torch.cat([gradient.flatten() for gradient in gradients]))
        for gradient, total in zip(
            gradients, torch.split(totals, [g.numel() for g in gradients]), strict=True
        ):
            gradient.copy_(total.view(gradient.shape))

    def _judge(
        self, network: Network, examples: Stream, block: Block, is_mixed: bool = False
    ) -> Floats:
        """Two rows: each jet's loss, and whether its class is the likeliest."""
        self.ranks.share_first(network.buffers())
        rows = np.arange(self.ranks.rank, len(block.jets), self.ranks.size)
        logits = TorchRunner(network, is_mixed).logits(block.jets.take(rows), self.threads)
        targets = examples.targets[block.places[rows]]
        judged = np.zeros((2, len(block.jets)))
        judged[0, rows] = -log_softmax(logits.astype(np.float64), 1)[np.arange(len(rows)), targets]
        judged[1, rows] = logits.argmax(axis=1) == targets
        total: Floats = self.ranks.total(torch.from_numpy(judged)).cpu().numpy()
        return total

    def _validate(self, network: Network) -> tuple[float, float]:
        """The weighted loss and accuracy. The input cases share the jets."""
        examples = self.validation
        offers = cases_within(EVERYTHING).values() if network.kind.is_adaptive else [EVERYTHING]
        cases = [withholding(offer) for offer in offers]

        def sums(block: Block) -> Floats:
            total = np.zeros(2)
            for turn, case in enumerate(cases):
                rows = np.flatnonzero(block.places % len(cases) == turn)
                own = Block(block.places[rows], block.jets.take(rows).with_less(**case))
                total += self._judge(network, examples, own) @ examples.weights[own.places]
            return total

        totals = np.sum(list(map(sums, examples.read(examples.in_order()))), axis=0)
        loss, accuracy = totals / examples.weights.sum()
        return float(loss), float(accuracy)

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
