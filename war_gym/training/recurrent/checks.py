"""Faults in a user's memory that would stop a run or make its result false, found beforehand."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from war_gym.players.custom.function import describe
from war_gym.training.recurrent.encoder import Encoder
from war_gym.training.recurrent.memories import Memory
from war_gym.training.seeding import seeded

ROUNDS, GAMES, MIDDLE = 12, 5, 6
SAMPLE_SHAPE = ROUNDS, 2 * GAMES  # of the views that `check_memory` takes


class FaultError(ValueError):
    """What a memory does wrong, as the rest of a sentence that begins with its name."""


def check_device(name: str) -> None:
    try:
        torch.ones(1, device=name).item()
    except Exception as error:  # torch raises another kind for each backend
        why = str(error).splitlines()[0].partition(". ")[0]
        raise ValueError(f"--device {name} is not available here: {why}") from None


def check_compiler(device: str) -> None:
    try:
        torch.compile(lambda ones: 2 * ones)(torch.ones(2, device=device))
    except Exception as error:  # a missing compiler, header or library each has its own kind
        why = str(error).splitlines()[0]
        raise ValueError(f"--compile does not work here: {why}") from None


@torch.no_grad()
def check_memory(name: str, build: Callable[[], Encoder], sample: Tensor) -> None:
    """Try out the memory of the network that `build` makes, and raise ValueError at a fault."""
    encoder, twin = _disturbed(build), _disturbed(build)
    try:
        _check_outputs(encoder, sample[:, :GAMES])
        _require_same(
            _run(twin, sample[:, :GAMES]),
            _run(encoder, sample[:, :GAMES]),
            "differs each time that it is built from one seed; seed any generator of its own, or "
            "draw from torch, `random` or `np.random`'s functions, which the run seeds",
        )
        _check_causality(encoder, *sample.chunk(2, dim=1))
        _check_forms(encoder, sample[:, :GAMES])
    except FaultError as fault:
        raise ValueError(f"{name} {fault}") from None
    except Exception as error:
        raise ValueError(f"{name} failed: {describe(error)}") from error


def _disturbed(build: Callable[[], Encoder]) -> Encoder:
    with seeded(0):
        encoder = build()
        for weights in encoder.parameters():  # a gate that starts at 0 would hide a fault
            weights.add_(0.05 * torch.randn_like(weights))
    return encoder


def _run(
    encoder: Encoder, views: Tensor, starts: Tensor | None = None, state: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """By default no game starts, and the state is zeros."""
    starts = _no_starts() if starts is None else starts
    state = encoder.initial_state(GAMES) if state is None else state.clone()
    return encoder.memory(*encoder.memory_inputs(views), starts, state)


def _no_starts() -> Tensor:
    return torch.zeros(ROUNDS, GAMES, dtype=torch.bool)


def _check_outputs(encoder: Encoder, views: Tensor) -> None:
    generator = torch.get_rng_state()
    outputs, state = _run(encoder, views)
    for size, tensor in {"output_size": outputs[0], "state_size": state}.items():
        if tensor.shape != (wanted := (GAMES, getattr(encoder.memory, size))):
            raise FaultError(
                f"gives the shape {(*tensor.shape,)} where its {size} asks for {wanted}"
            )
        if tensor.dtype != torch.float32:
            advice = "torch.view_as_real" if tensor.is_complex() else "float()"
            raise FaultError(f"must return float32, not {tensor.dtype}; convert it with {advice}")
    if not (outputs.isfinite().all() and state.isfinite().all()):
        raise FaultError("gives numbers that are not finite")
    if not torch.equal(generator, torch.get_rng_state()):
        raise FaultError(
            "draws random numbers in each call, which would make PPO's ratios wrong; "
            "for dropout, use nn.Dropout or pass training=self.training"
        )
    fault = "remembers something outside its state, or draws random numbers in each call"
    _require_same(_run(encoder, views), (outputs, state), fault)


def _check_causality(encoder: Encoder, views: Tensor, others: Tensor) -> None:
    """Change one thing at a time, and see that what must not depend on it stays as it was.

    Two states count as the same if the same outputs follow from them, since a cache may hold old
    entries that it never reads.
    """

    def outputs_of(seen: Tensor, starts: Tensor | None, state: Tensor | None) -> Tensor:
        outputs, after = _run(encoder, seen, starts, state)
        return torch.cat([outputs, _run(encoder, views, None, after)[0]])

    expected, state = outputs_of(views, None, None), _run(encoder, views)[1]
    for game in (0, GAMES - 1):
        kept, starts = (torch.arange(GAMES) == game)[:, None], _no_starts()
        starts[MIDDLE] = ~kept[:, 0]
        mixed = outputs_of(views.where(kept, others), starts, state * ~kept)
        _require_same([mixed[:, game]], [expected[:, game]], "mixes the games of a batch")

    for known in range(1, ROUNDS):
        changed = _run(encoder, torch.cat([views[:known], others[known:]]))[0]
        _require_same([changed[:known]], [expected[:known]], "reads later rounds")

    for start in (0, MIDDLE):
        starts = _no_starts()
        starts[start] = True
        one = outputs_of(views, starts, None)
        other = outputs_of(torch.cat([others[:start], views[start:]]), starts, state)
        _require_same([one[start:]], [other[start:]], "carries state past a game's start")


def _check_forms(encoder: Encoder, views: Tensor) -> None:
    """Training reads whole sequences, and a stored agent reads one round at a time from zeros."""
    memory, starts = encoder.memory, _no_starts()
    starts[0], starts[MIDDLE, 1:3] = True, True
    whole = _run(encoder, views, starts)[0]
    if type(memory).step is not Memory.step:
        blank = encoder.initial_state(GAMES)
        stepped = Memory.forward(memory, *encoder.memory_inputs(views), starts, blank)[0]
        _require_same([stepped], [whole], "has a step and a forward that disagree")
    state, outputs = encoder.initial_state(GAMES), []
    for view, start in zip(views, starts, strict=True):
        output, state = _run(encoder, view[None], _no_starts()[:1], state * ~start[:, None])
        outputs.append(output[0])
    fault = "has a forward whose whole sequence and single rounds disagree"
    _require_same([torch.stack(outputs)], [whole], fault)


def _require_same(ones: Sequence[Tensor], others: Sequence[Tensor], fault: str) -> None:
    for one, other in zip(ones, others, strict=True):
        if not torch.allclose(one, other, rtol=1e-3, atol=1e-4):
            raise FaultError(fault)
