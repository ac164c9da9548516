"""The optimiser loop, with its budget, progress, curves, checkpoints and resume."""

import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import chain
from pathlib import Path
from typing import Protocol

import torch
from rich.progress import BarColumn, Progress, TextColumn
from torch import Tensor, nn
from torch.utils.tensorboard import SummaryWriter

from sakiyomi.errors import SakiyomiError, UsageError
from sakiyomi.learning import team
from sakiyomi.learning.checkpoint import Position, load_checkpoint, save_checkpoint
from sakiyomi.learning.optimizers import learning_rate, make_optimizers
from sakiyomi.learning.settings import Training
from sakiyomi.terminal import stderr

CHECKPOINT_NAME = "checkpoint.safetensors"
_REPORT_SECONDS = 2.0

Forward = Callable[..., dict[str, Tensor]]


class Task(Protocol):
    def losses(self, forward: Forward, step: int, device: torch.device) -> Iterable[Tensor]:
        """The summed loss of each micro-batch of this step, or in a team of this process's share of the batch."""

    def validate(self, forward: Forward, device: torch.device) -> dict[str, float]:
        """Figures on held-out data."""


def pick_device(name: str) -> torch.device:
    try:
        device = torch.device(("cuda" if torch.cuda.is_available() else "cpu") if name == "auto" else name)
        if device == torch.device("cuda"):
            torch.cuda.set_device(team.own_gpu())
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError) as error:
        raise UsageError(f"cannot train on device {name!r}: {str(error).splitlines()[0]}") from None
    return device


def _pick_precision(name: str, device: torch.device) -> torch.dtype:
    if name != "auto":
        return getattr(torch, name)
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
    return torch.bfloat16 if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported() else torch.float32


@contextmanager
def _deferring_interrupts() -> Iterator[threading.Event]:
    """Turn Ctrl-C and SIGTERM into a flag, so that a checkpoint never holds half a step."""
    stop = threading.Event()
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    previous = {number: signal.signal(number, lambda *_: stop.set()) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _gradient(weight: Tensor) -> Tensor:
    if weight.grad is None:  # this process's rows did not reach it
        weight.grad = torch.zeros_like(weight)
    return weight.grad


class Trainer:
    """Trains a network in a run folder, from the checkpoint there if it has one."""

    def __init__(self, network: nn.Module, task: Task, settings: Training, folder: Path) -> None:
        if settings.threads:
            torch.set_num_threads(settings.threads)
        self.task, self.settings, self.folder = task, settings, folder
        self.device = pick_device(settings.device)
        self.network = network.to(self.device)
        self.precision = _pick_precision(settings.precision, self.device)
        self.optimizers = make_optimizers(network, settings, self.precision)
        self.checkpoint = folder / CHECKPOINT_NAME
        self.position = (
            load_checkpoint(self.checkpoint, network, self.optimizers) if self.checkpoint.exists() else Position()
        )
        self._training_pass = self._compiled(network)
        self._clock = time.process_time if settings.clock == "cpu" else time.monotonic

    @property
    def progress(self) -> float:
        by_steps = self.position.step / self.settings.steps if self.settings.steps else 0.0
        by_time = self.position.seconds / 60 / self.settings.minutes if self.settings.minutes else 0.0
        return min(1.0, max(by_steps, by_time))

    def describe_device(self) -> str:
        others = f", with {team.size()} processes" * (team.size() > 1)
        return f"{self.device} in {str(self.precision).removeprefix('torch.')}{others}"

    def _compiled(self, network: nn.Module) -> Forward:
        return torch.compile(network, dynamic=True) if self.settings.compile else network

    def _in_precision(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.precision == torch.bfloat16)

    def _forward(self, **inputs: Tensor) -> dict[str, Tensor]:
        with self._in_precision():
            return (self._training_pass if self.network.training else self.network)(**inputs)

    def frozen(self, network: nn.Module) -> Forward:
        """Another network, run as this one is but without learning."""
        return self._in_precision()(self._compiled(network.to(self.device).eval().requires_grad_(False)))

    def _step(self, stop: threading.Event) -> tuple[Tensor, bool]:
        """The mean loss, and whether to stop."""
        settings, position, started = self.settings, self.position, self._clock()
        torch.manual_seed(hash((settings.seed, position.step)) + team.rank())  # dropout, too, resumes exactly
        total = torch.zeros((), device=self.device)
        for loss in self.task.losses(self._forward, position.step, self.device):
            (loss / settings.batch_size).backward()
            total += loss.detach()
        team.add_up(chain([total], map(_gradient, self.network.parameters())))
        if settings.clip_norm:
            nn.utils.clip_grad_norm_(self.network.parameters(), settings.clip_norm)
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = learning_rate(settings, position.step, self.progress)
            optimizer.step()
            optimizer.zero_grad()
        position.step += 1
        # A team keeps one clock and stops together.
        news = torch.tensor([(self._clock() - started) / team.size(), stop.is_set()])
        team.add_up([news])
        position.seconds += news[0].item()
        return total / settings.batch_size, bool(news[1])

    @contextmanager
    def counting_time(self) -> Iterator[None]:
        """Around other work that the budget covers."""
        started = self._clock()
        yield
        self.position.seconds += self._clock() - started

    def save(self) -> None:
        if not all(weight.isfinite().all() for weight in self.network.parameters()):
            raise SakiyomiError(f"training diverged by step {self.position.step}; lower the learning rate")
        if team.leads():
            save_checkpoint(self.checkpoint, self.network, self.optimizers, self.position)

    def _validate(self, curves: SummaryWriter, status: str) -> dict[str, float]:
        self.network.eval()
        with torch.no_grad():
            figures = self.task.validate(self._forward, self.device)
        self.network.train()
        for name, value in figures.items():
            curves.add_scalar(f"valid/{name}", value, self.position.step)
        summary = ", ".join(f"{name} {value:.4f}" for name, value in figures.items()) or "no games"
        stderr().print(f"step {self.position.step:,}, {self.progress:.0%}: {status}; validation: {summary}")
        return figures

    def _report(self, losses: list[Tensor], seconds: float, curves: SummaryWriter) -> str:
        loss, rate = torch.stack(losses).mean().item(), len(losses) * self.settings.batch_size / seconds
        curves.add_scalar("train/loss", loss, self.position.step)
        curves.add_scalar("train/samples_per_second", rate, self.position.step)
        curves.add_scalar("train/learning_rate", self.optimizers[0].param_groups[0]["lr"], self.position.step)
        left = round(self.position.seconds * (1 / self.progress - 1))
        overall = self.position.step * self.settings.batch_size / self.position.seconds
        return f"loss {loss:.3f}, {overall:,.0f} samples/s, {left // 3600}:{left // 60 % 60:02}:{left % 60:02} left"

    def _steps(self, is_done: Callable[[], bool]) -> Iterator[Tensor]:
        """Yield each loss up to the next checkpoint, and save it. Ctrl-C saves and then interrupts."""
        due = self.position.seconds + 60 * self.settings.checkpoint_minutes
        with _deferring_interrupts() as stop:
            while True:
                loss, stopping = self._step(stop)
                yield loss
                if stopping or is_done() or self.position.seconds >= due:
                    break
            self.save()
        if stop.is_set() or stopping:
            raise KeyboardInterrupt

    def run(self, pause: Callable[[], bool] = lambda: False) -> dict[str, float]:
        """Train to the end of the budget or until `pause` says so, and return the last validation."""

        def is_done() -> bool:
            return self.progress == 1 or pause()

        self.network.train()
        is_hidden = not (team.leads() and stderr().is_terminal)
        columns = BarColumn(), TextColumn("{task.percentage:.0f}% {task.description}")
        bar, status = Progress(*columns, console=stderr(), transient=True, disable=is_hidden), "no new steps"
        row, losses, reported = bar.add_task("starting", total=1.0), [], self.position.seconds
        writer = SummaryWriter(self.folder, purge_step=self.position.step + 1) if team.leads() else nullcontext()
        with writer as curves, bar:
            while True:
                for loss in () if is_done() else self._steps(is_done):
                    losses.append(loss)
                    if (spent := self.position.seconds - reported) >= _REPORT_SECONDS or is_done():
                        status = self._report(losses, spent, curves) if curves else status
                        bar.update(row, completed=self.progress, description=status)
                        losses, reported = [], self.position.seconds
                figures = self._validate(curves, status) if curves else {}
                if is_done():
                    return figures
