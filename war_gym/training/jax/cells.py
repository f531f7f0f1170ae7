"""The built-in recurrent cells, and the building of any cell that `--memory` names."""

import traceback
from pathlib import Path
from typing import Any

import jax.numpy as jnp
from flax import linen as nn
from jax import Array

from war_gym.players.custom.sources import MAIN, Modules, read_sources
from war_gym.training.arguments import split_class_name
from war_gym.training.seeding import seeded


class GRU(nn.RNNCellBase):
    """A gated recurrent unit, with two matrix products where `nn.GRUCell` has six."""

    features: int

    @nn.compact
    def __call__(self, carry: Array, inputs: Array) -> tuple[Array, Array]:
        shape = self.features, 3 * self.features
        kernel = self.param("recurrent", nn.initializers.orthogonal(), shape, jnp.float32)
        gates = nn.Dense(3 * self.features, name="gates")(inputs)
        reset_x, keep_x, new_x = jnp.split(gates, 3, axis=-1)
        reset_h, keep_h, new_h = jnp.split(carry @ kernel, 3, axis=-1)
        candidate = nn.tanh(new_x + nn.sigmoid(reset_x + reset_h) * new_h)
        carry = candidate + nn.sigmoid(keep_x + keep_h) * (carry - candidate)
        return carry, carry

    def initialize_carry(self, rng: Array, input_shape: tuple[int, ...]) -> Array:
        return jnp.zeros((*input_shape[:-1], self.features), jnp.float32)


CELLS: dict[str, type[nn.RNNCellBase]] = {"gru": GRU, "lstm": nn.OptimizedLSTMCell}


def build_cell(memory: str, width: int, arguments: dict[str, Any]) -> nn.RNNCellBase:
    """Build the cell that `--memory`, `--width` and `--memory-args` describe."""
    # All the seeds of a sweep share one cell, so whatever its file draws from NumPy is fixed.
    with seeded(0):
        kind = CELLS.get(memory) or _own_class(memory)
        try:
            return kind(features=width, **arguments)  # type: ignore[call-arg]
        except Exception as error:
            given = [f"features={width}", *(f"{key}={each!r}" for key, each in arguments.items())]
            call = f"{kind.__name__}({', '.join(given)})"
            raise ValueError(
                f"{memory} could not be built as {call}: {describe(error, memory)}"
            ) from error


def _own_class(memory: str) -> type[nn.RNNCellBase]:
    file, name = split_class_name(memory)
    try:
        found = getattr(Modules(read_sources(file)).load(MAIN), name, None)
    except (Exception, SystemExit) as error:
        raise ValueError(f"{file} could not be loaded: {describe(error, memory)}") from error
    if not (isinstance(found, type) and issubclass(found, nn.RNNCellBase)):
        raise ValueError(f"{file} has no class {name} that subclasses flax.linen.RNNCellBase")
    if found.initialize_carry is nn.RNNCellBase.initialize_carry:
        raise ValueError(f"{memory} must define initialize_carry(self, rng, input_shape)")
    return found


def describe(error: BaseException, memory: str) -> str:
    """An error in one line, with the place in the user's file. JAX's own frames help nobody."""
    name = Path(memory.rpartition(":")[0]).name
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if Path(frame.filename).name == name]
    where = f" ({name}, line {lines[-1]})" if lines else ""
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line:.300}{where}"
