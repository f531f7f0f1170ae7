"""What would stop a run or make its result false, found before it takes a folder."""

from collections.abc import Sequence

import torch
from torch import Tensor

from war_gym.players.custom.function import describe
from war_gym.training.recurrent.export import Exporter
from war_gym.training.recurrent.memories import Memory
from war_gym.training.recurrent.network import Network, sample_games
from war_gym.training.recurrent.options import RecurrentOptions

ROUNDS, GAMES, MIDDLE = 12, 5, 6


class FaultError(ValueError):
    """What a memory does wrong, as the rest of a sentence that begins with its name."""


def check_device(name: str) -> None:
    try:
        torch.ones(1, device=name).item()
    except Exception as error:  # torch raises another kind for each backend
        why = str(error).splitlines()[0].partition(". ")[0]
        raise ValueError(f"--device {name} is not available here: {why}") from None


@torch.no_grad()
def check_memory(options: RecurrentOptions, is_users: bool) -> None:
    """Build the memory. If a user wrote it, also try it out and export it."""
    network = Network(options)
    if not is_users:
        return
    for weights in network.parameters():  # a gate that starts at 0 would hide a fault
        weights.add_(0.05 * torch.randn_like(weights))
    games = sample_games(options, ROUNDS, 2 * GAMES)
    try:
        _check_causality(network, *games.chunk(2, dim=1))
        _check_forms(network.eval(), games[:, :GAMES])
    except FaultError as fault:
        raise ValueError(f"{options.memory} {fault}") from None
    except Exception as error:
        raise ValueError(f"{options.memory} failed: {describe(error)}") from error
    try:
        Exporter(network)()
    except Exception as error:
        raise ValueError(f"{options.memory} cannot be stored: {error}") from error


def _check_causality(network: Network, views: Tensor, others: Tensor) -> None:
    """Change one thing at a time, and see that what must not depend on it stays as it was."""
    none, blank = torch.zeros(ROUNDS, GAMES, dtype=torch.bool), network.initial_state(GAMES)

    def run(views: Tensor, starts: Tensor = none, state: Tensor = blank) -> tuple[Tensor, Tensor]:
        with torch.random.fork_rng([]):  # each call drops out the same units
            return network.memory(network.encode(views), views, starts, state.clone())

    outputs, state = run(views)
    for size, tensor in {"output_size": outputs[0], "state_size": state}.items():
        if tensor.shape != (wanted := (GAMES, getattr(network.memory, size))):
            raise FaultError(
                f"gives the shape {(*tensor.shape,)} where its {size} asks for {wanted}"
            )
    if not (outputs.isfinite().all() and state.isfinite().all()):
        raise FaultError("gives numbers that are not finite")
    _require_same(run(views), (outputs, state), "remembers something outside its state")

    for game in (0, GAMES - 1):
        kept = (torch.arange(GAMES) == game)[:, None]
        starts = none.clone()
        starts[MIDDLE] = ~kept[:, 0]
        mixed, after = run(views.where(kept, others), starts, state * ~kept)
        expected = outputs[:, game], state[game]
        _require_same((mixed[:, game], after[game]), expected, "mixes the games of a batch")

    for known in range(1, ROUNDS):
        changed = run(torch.cat([views[:known], others[known:]]))[0]
        _require_same([changed[:known]], [outputs[:known]], "reads later rounds")

    for start in (0, MIDDLE):
        starts = none.clone()
        starts[start] = True
        one, after = run(views, starts)
        two, other_after = run(torch.cat([others[:start], views[start:]]), starts, state)
        _require_same(
            (one[start:], after), (two[start:], other_after), "carries state past a game's start"
        )


def _check_forms(network: Network, views: Tensor) -> None:
    """Training reads whole sequences, and a stored agent one round at a time from zeros."""
    memory, starts = network.memory, torch.zeros(ROUNDS, GAMES, dtype=torch.bool)
    starts[0], starts[MIDDLE, 1:3] = True, True
    inputs, blank = network.encode(views), network.initial_state(GAMES)
    whole = memory(inputs, views, starts, blank.clone())[0]
    if type(memory).step is not Memory.step:
        stepped = Memory.forward(memory, inputs, views, starts, blank)[0]
        _require_same([stepped], [whole], "has a step and a forward that disagree")
    state, outputs = blank, []
    for one, view, start in zip(inputs, views, starts, strict=True):
        output, state = memory(
            one[None], view[None], (start & False)[None], state * ~start[:, None]
        )
        outputs.append(output[0])
    fault = "has a forward whose whole sequence and single rounds disagree"
    _require_same([torch.stack(outputs)], [whole], fault)


def _require_same(ones: Sequence[Tensor], others: Sequence[Tensor], fault: str) -> None:
    for one, other in zip(ones, others, strict=True):
        if not torch.allclose(one, other, rtol=1e-3, atol=1e-4):
            raise FaultError(fault)
