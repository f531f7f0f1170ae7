"""The memories that know nothing of War. Your own is a class like these: --memory mine.py:Mine"""

import torch
from torch import Tensor, nn

from war_gym.rules import Rules


class Memory(nn.Module):
    """What a network carries from one round to the next. Set `state_size`, and write `step`.

    Args:
        width: The size of each round's inputs, and by default of the outputs.
        layout: Where each part of the view lies.
        rules: The rules of the games.

    Attributes:
        state_size: The numbers kept for each game. They are zeros when a game starts.
        output_size: The numbers that `step` gives the policy.

    Examples:
        >>> class Average(Memory):
        ...     def __init__(self, width, layout, rules):
        ...         super().__init__(width, layout, rules)
        ...         self.state_size = width
        ...     def step(self, inputs, views, state):
        ...         state = 0.9 * state + 0.1 * inputs
        ...         return state, state
    """

    def __init__(self, width: int, layout: dict[str, slice], rules: Rules) -> None:
        super().__init__()
        self.state_size, self.output_size = 0, width

    def step(self, inputs: Tensor, views: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """Take in one round. Every tensor has a row for each game.

        Args:
            inputs: The views after the network's first layer.
            views: The views themselves.
            state: What the last step returned.

        Returns:
            The outputs, and the next state.
        """
        raise NotImplementedError(
            f"{type(self).__name__} needs a method step(inputs, views, state)"
        )

    def forward(
        self, inputs: Tensor, views: Tensor, starts: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Take in many rounds. A memory that can do so at once overrides this instead of `step`.

        Args:
            inputs: As for `step`, by round and game.
            views: The same.
            starts: True where a game begins, so that the state before it must be zeros.
            state: The state before the first round.

        Returns:
            The outputs by round and game, and the state after the last round.
        """
        outputs = []
        for one, view, going_on in zip(inputs, views, ~starts[..., None], strict=True):
            output, state = self.step(one, view, state * going_on)
            outputs.append(output)
        return torch.stack(outputs), state


class NoMemory(Memory):
    """One more layer on this round alone."""

    def __init__(self, width: int, layout: dict[str, slice], rules: Rules) -> None:
        super().__init__(width, layout, rules)
        self.layer = nn.Linear(width, width)

    def forward(
        self, inputs: Tensor, views: Tensor, starts: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        return self.layer(inputs).relu(), state


class GRU(Memory):
    """A gated recurrent unit."""

    def __init__(self, width: int, layout: dict[str, slice], rules: Rules) -> None:
        super().__init__(width, layout, rules)
        self.state_size, self.cell = width, nn.GRUCell(width, width)

    def step(self, inputs: Tensor, views: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        state = self.cell(inputs, state)
        return state, state


class Rotation(Memory):
    """A linear recurrent layer. Each round turns and shrinks pairs of numbers, and adds to them."""

    def __init__(self, width: int, layout: dict[str, slice], rules: Rules) -> None:
        super().__init__(width, layout, rules)
        pairs = -(-width // 2)
        self.state_size = self.output_size = 2 * pairs
        self.layer = nn.Linear(width, 4 * pairs)
        with torch.no_grad():  # start with a spread of speeds, and forget slowly
            self.layer.bias[:pairs] = torch.linspace(0, torch.pi, pairs)
            self.layer.bias[pairs : 2 * pairs] = 2

    def step(self, inputs: Tensor, views: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        angle, kept, new_x, new_y = self.layer(inputs).chunk(4, dim=1)
        kept, (x, y) = kept.sigmoid(), state.chunk(2, dim=1)
        cos, sin = kept * angle.cos(), kept * angle.sin()
        state = torch.cat([cos * x - sin * y + new_x, sin * x + cos * y + new_y], dim=1)
        return state.tanh(), state
