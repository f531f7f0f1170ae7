"""Gated DeltaNet."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, silu, softplus

from war_gym.rules import Rules
from war_gym.training.recurrent.memories.layered import Layered, head_size
from war_gym.training.recurrent.memories.window import Window

CONVOLUTION = 4  # the rounds that the short convolution spans
EPSILON = 1e-6


class DeltaNet(Layered):
    """The Gated DeltaNet of Yang, Kautz and Hatamizadeh (2024), with a SwiGLU after each layer.

    Each head keeps a matrix from keys to values. In every round the matrix decays by a gate, and
    then takes a step of the delta rule towards the new key's value.
    """

    def __init__(
        self, width: int, layout: dict[str, slice], rules: Rules, layers: int = 2, heads: int = 4
    ) -> None:
        super().__init__(width, layout, rules)
        self.add_layers(layers, lambda: _Layer(width, heads))


class _Layer(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.mixer, hidden = GatedDeltaRule(width, heads), 8 * width // 3
        self.state_size = self.mixer.state_size
        self.mixer_norm, self.mlp_norm = nn.RMSNorm(width, EPSILON), nn.RMSNorm(width, EPSILON)
        self.up, self.down = nn.Linear(width, 2 * hidden, False), nn.Linear(hidden, width, False)

    def forward(
        self, inputs: Tensor, views: Tensor, starts: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        mixed, state = self.mixer(self.mixer_norm(inputs), starts, state)
        outputs = inputs + mixed
        gate, hidden = self.up(self.mlp_norm(outputs)).chunk(2, dim=2)
        return outputs + self.down(silu(gate) * hidden), state


class GatedDeltaRule(nn.Module):
    """The paper's token mixer. Tensors are indexed by game first."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.size = heads, head_size(width, heads)
        self.window = Window(CONVOLUTION, 3 * width)
        self.state_size = self.window.state_size + heads * self.size**2
        self.query_key_value = nn.Linear(width, 3 * width, bias=False)
        self.convolution = nn.Parameter(torch.empty(CONVOLUTION, 3 * width).uniform_(-0.5, 0.5))
        self.decay, self.step_size = nn.Linear(width, heads, False), nn.Linear(width, heads, False)
        # The decay is parameterised, and begins, as in Mamba-2.
        self.log_rate = nn.Parameter(torch.empty(heads).uniform_(1, 16).log())
        time_steps = torch.empty(heads).uniform_(math.log(1e-3), math.log(0.1)).exp()
        self.decay_bias = nn.Parameter(time_steps.expm1().log())
        self.norm = nn.RMSNorm(self.size, EPSILON)
        self.gate, self.merge = nn.Linear(width, width, False), nn.Linear(width, width, False)

    def forward(self, inputs: Tensor, starts: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        recent, matrix = state.tensor_split([self.window.state_size], dim=1)
        entries, visible, recent = self.window.slide(self.query_key_value(inputs), starts, recent)
        rounds = inputs.shape[1]
        taps = [
            entries[:, place : place + rounds] * visible[..., place, None] * weights
            for place, weights in enumerate(self.convolution)
        ]
        convolved = silu(sum(taps[1:], taps[0])).unflatten(2, (3, self.heads, self.size))
        queries, keys, values = convolved.permute(2, 0, 3, 1, 4)
        form = _recurrent_form if rounds == 1 else _parallel_form
        read, matrix = form(
            normalize(queries, dim=3) * self.size**-0.5,
            normalize(keys, dim=3),
            values,
            (-self.log_rate.exp() * softplus(self.decay(inputs) + self.decay_bias)).mT,
            self.step_size(inputs).sigmoid().mT,
            starts,
            matrix.unflatten(1, (self.heads, self.size, self.size)),
        )
        outputs = self.norm(read).transpose(1, 2).flatten(2) * silu(self.gate(inputs))
        return self.merge(outputs), torch.cat([recent, matrix.flatten(1)], dim=1)


def _recurrent_form(
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    log_decays: Tensor,
    step_sizes: Tensor,
    starts: Tensor,
    matrix: Tensor,
) -> tuple[Tensor, Tensor]:
    """The gated delta rule for one round, with the arguments and results of `_parallel_form`.

    It multiplies and sums, since a CPU is slow at products of such small matrices.
    """
    matrix = matrix * (log_decays.exp() * ~starts[:, None])[..., None]
    error = values - (keys.mT * matrix).sum(2, keepdim=True)
    matrix = matrix.addcmul(keys.mT, step_sizes[..., None] * error)
    return (queries.mT * matrix).sum(2, keepdim=True), matrix


def _parallel_form(
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    log_decays: Tensor,
    step_sizes: Tensor,
    starts: Tensor,
    matrix: Tensor,
) -> tuple[Tensor, Tensor]:
    """The gated delta rule for many rounds, as one chunk. Return the reads and the last matrix.

    `starts` is indexed by game and round, `matrix` by game, head, key and value, and the rest by
    game, head and round.
    """
    rounds = torch.arange(starts.shape[1], device=starts.device)
    game, total = starts.long().cumsum(1)[:, None, :, None], log_decays.cumsum(2)[..., None]
    # How much is left in each round of each earlier round's update, and of the first matrix.
    is_cut_off = (game != game.mT) | (rounds > rounds[:, None])
    decays = (total - total.mT).masked_fill(is_cut_off, -torch.inf).exp()
    carried = total.exp() * (game == 0)

    step_sizes = step_sizes[..., None]
    updates = step_sizes * (values - carried * (keys @ matrix))
    overlaps = step_sizes * decays * (keys @ keys.mT)  # each update corrects for those before it
    updates = torch.linalg.solve_triangular(overlaps, updates, upper=False, unitriangular=True)
    read = carried * (queries @ matrix) + (decays * (queries @ keys.mT)) @ updates
    return read, carried[:, :, -1:] * matrix + (keys.mT * decays[:, :, -1:]) @ updates
