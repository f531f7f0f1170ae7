"""The built-in memories' names and tuned hyperparameters. This imports no torch."""

from war_gym.limits import check_choice
from war_gym.protocol import BUILT_FOR_WAR
from war_gym.training.arguments import split_class_name
from war_gym.training.user_code import names_python_file

GENERAL_MEMORIES = (
    "none",
    "stack",
    "gru",
    "lstm",
    "lru",
    "rotation",
    "deltanet",
    "transformer",
    "clocks",
)
MEMORY_NAMES = (*GENERAL_MEMORIES, *BUILT_FOR_WAR)
WINDOWED = ("stack", "transformer", "clocks")  # these take the argument `window`
# What train/tune.py chose. results/recall/ has the grids.
TUNED_LEARNING_RATES = {
    "none": 0.012,
    "stack": 0.012,
    "gru": 0.003,
    "lstm": 0.006,
    "lru": 0.006,
    "rotation": 0.012,
    "deltanet": 0.003,
    "transformer": 0.006,
    "clocks": 0.006,
}


def learning_rate_for(memory: str) -> float:
    """The default of --learning-rate."""
    return TUNED_LEARNING_RATES.get(memory, 3e-3 if memory in BUILT_FOR_WAR else 6e-3)


def checked_memory(memory: str) -> str:
    """The name of a built-in memory as we spell it, or `file.py:Class` if that file exists."""
    if names_python_file(memory):
        split_class_name(memory)
        return memory
    return check_choice("--memory", memory, MEMORY_NAMES)


def rollout_for(cards: int) -> int:
    """A rollout is twice the longest wait for a card or more, so that most waits lie within one."""
    return max(32, 2 ** (2 * cards - 1).bit_length())
