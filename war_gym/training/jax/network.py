"""The network of `train/jax_ppo.py`: a layer, a recurrent cell, a layer on both, and the heads."""

from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from flax import linen as nn
from jax import Array

from war_gym.engine import ACTION_COUNT
from war_gym.training.jax.cells import build_cell
from war_gym.training.jax.options import JaxOptions

Carry = Any  # any JAX tree
# "params" are trained. "constants" are the cell's other Flax collections, which never change.
Variables = dict[str, Any]


class Outputs(NamedTuple):
    logits: Array  # of the actions
    values: Array
    next_cards: Array  # logits of the ranks that will decide the next round, by seat
    meets: Array | None  # logits of the privileged target, if it is trained on


class Heads(nn.Module):
    """All that comes after the cell."""

    width: int
    ranks: int
    target_classes: int

    @nn.compact
    def __call__(self, features: Array) -> Outputs:
        hidden = nn.relu(nn.Dense(self.width, name="hidden")(features))
        head = partial(nn.Dense, kernel_init=nn.initializers.normal(0.01))
        last = head(ACTION_COUNT + 1 + 2 * self.ranks, name="last")(hidden)
        logits, values, cards = jnp.split(last, [ACTION_COUNT, ACTION_COUNT + 1], axis=-1)
        meets = head(self.target_classes, name="meets")(hidden) if self.target_classes else None
        return Outputs(logits, values[..., 0], cards.reshape(*cards.shape[:-1], 2, -1), meets)


class Network:
    """Pure functions of the `Variables`.

    The cell is given one game at a time, as a batch of one, under `vmap`. So every leaf of its
    carry is the game's own, whether or not the leaf has a batch axis, and no game reads another.
    """

    def __init__(self, options: JaxOptions) -> None:
        self.options, self.env = options, options.make_env()
        rules, width = self.env.rules, options.width
        (self.view_size,) = self.env.observation_space().shape
        self.encoder = nn.Dense(width)
        self.cell = build_cell(options.memory, width, options.memory_arguments())
        self.heads = Heads(width, rules.ranks, max(rules.deck) + 1 if options.target_weight else 0)

    def init(self, key: Array) -> Variables:
        encoder_key, cell_key, heads_key = jax.random.split(key, 3)
        inputs, encoder = self.encoder.init_with_output(
            encoder_key, jnp.zeros((1, self.view_size), jnp.float32)
        )
        (_, outputs), cell = self.cell.init_with_output(
            cell_key, method=lambda cell: cell(new_carry(cell, inputs.shape), inputs)
        )
        heads = self.heads.init(heads_key, jnp.hstack([inputs, outputs], dtype=jnp.float32))
        constants = dict(cell)
        params = {
            "encoder": encoder["params"],
            "cell": constants.pop("params", {}),
            "heads": heads["params"],
        }
        return {"params": params, "constants": constants}

    def initial_carry(self, variables: Variables) -> Carry:
        """The carry with which each game starts. It may depend on the cell's parameters."""
        return self.cell.apply(of_cell(variables), (1, self.options.width), method=new_carry)

    def initial_carries(self, variables: Variables, games: int) -> Carry:
        return jax.vmap(lambda: self.initial_carry(variables), axis_size=games)()

    def apply(
        self, variables: Variables, views: Array, starts: Array, carries: Carry
    ) -> tuple[Outputs, Carry]:
        """Run many rounds. `views` and `starts` go by round and game, `carries` by game."""
        initial = self.initial_carry(variables)

        def one_round(carry: Carry, inputs_and_start: tuple[Array, Array]) -> tuple[Carry, Array]:
            inputs, start = inputs_and_start
            return self._recall(variables, select(start, initial, carry), inputs)

        inputs = self._encode(variables, views)
        carries, recalled = jax.lax.scan(jax.vmap(one_round), carries, (inputs, starts))
        return self._heads(variables, inputs, recalled), carries

    def step(
        self, variables: Variables, views: Array, starts: Array, carries: Carry
    ) -> tuple[Outputs, Carry]:
        """As `apply`, for a single round."""
        outputs, carries = self.apply(variables, views[None], starts[None], carries)
        return jax.tree.map(itemgetter(0), outputs), carries

    def play(self, variables: Variables, view: Array, carry: Carry) -> tuple[Array, Carry]:
        """The logits and the next carry, for one round of one game. It has no loop to export."""
        inputs = self._encode(variables, view)
        carry, recalled = self._recall(variables, carry, inputs)
        return self._heads(variables, inputs, recalled).logits, carry

    def shapes(self) -> Variables:
        """The variables' shapes and dtypes, which cost no computation."""
        return jax.eval_shape(self.init, jax.random.key(0))

    def details(self) -> dict[str, Any]:
        """What a run's card says of the network, and of the help that it had."""
        variables = self.shapes()
        return self.options.details() | {
            "parameters": _real_numbers(variables["params"]),
            "state_size": _real_numbers(jax.eval_shape(self.initial_carry, variables)),
        }

    def _encode(self, variables: Variables, views: Array) -> Any:
        sums: Any = self.encoder.apply({"params": variables["params"]["encoder"]}, views)
        return nn.relu(sums)

    def _recall(self, variables: Variables, carry: Carry, inputs: Array) -> tuple[Carry, Array]:
        answer: Any = self.cell.apply(of_cell(variables), carry, inputs[None])
        after, outputs = answer
        return jax.tree.map(_in_same_dtype, after, carry), outputs[0].astype(jnp.float32)

    def _heads(self, variables: Variables, inputs: Array, recalled: Array) -> Any:
        features = jnp.concatenate([inputs, recalled], axis=-1)
        return self.heads.apply({"params": variables["params"]["heads"]}, features)


def of_cell(variables: Variables) -> dict[str, Any]:
    """The cell's variables, as Flax takes them."""
    return {"params": variables["params"]["cell"], **variables["constants"]}


def new_carry(cell: Any, input_shape: tuple[int, ...]) -> Carry:
    """The key is fixed, so that a random carry is the same in training and in a stored agent."""
    carry = cell.initialize_carry(jax.random.key(0, impl="threefry2x32"), input_shape)
    return jax.tree.map(lambda leaf: _in_same_dtype(leaf, jnp.asarray(leaf)), carry)


def select(condition: Array, chosen: Carry, otherwise: Carry) -> Carry:
    return jax.tree.map(partial(jnp.where, condition), chosen, otherwise)


def is_key(leaf: Any) -> bool:
    return bool(jnp.issubdtype(leaf.dtype, jax.dtypes.prng_key))


def _in_same_dtype(leaf: Any, example: Array) -> Array:
    """A scan needs this. Python numbers, and a mix of precisions in x64 mode, would break it."""
    return leaf if is_key(example) else jnp.asarray(leaf, example.dtype)


def _real_numbers(tree: Any) -> int:
    leaves = jax.tree.leaves(tree)
    return sum(leaf.size * (1 + jnp.issubdtype(leaf.dtype, jnp.complexfloating)) for leaf in leaves)
