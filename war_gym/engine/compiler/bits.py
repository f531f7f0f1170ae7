"""Sets of small numbers, a bit for each."""

from war_gym.engine.compiler.jit import inlined
from war_gym.engine.compiler.lanes import lowest_bit


@inlined
def pop_lowest(bits: int) -> tuple[int, int]:
    """The lowest member of a set, and the rest of it."""
    return lowest_bit(bits), bits & (bits - 1)
