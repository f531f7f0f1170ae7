"""The Python face of the simulator."""

from collections.abc import Sequence

from war_gym.engine.batch import signed
from war_gym.engine.belief.tracking import Belief
from war_gym.engine.compiler.columns import WIDTH
from war_gym.engine.compiler.records import blank
from war_gym.engine.game.blocks import Blocks
from war_gym.engine.game.results import Results
from war_gym.engine.game.setup import give_decks, make_setup
from war_gym.engine.game.simulator import play_games
from war_gym.engine.game.state import State, smallest_shape
from war_gym.engine.game.strategies import is_by_chance
from war_gym.engine.reading import Reader
from war_gym.rules import Rules

LONG_RING = 512  # most games end before their decks reach the end of it


def simulate_fixed(
    rules: Rules,
    strategies: Sequence[int],
    deck: Sequence[int] | None,
    decks: Sequence[Sequence[int]] | None,
    seed: int,
    numbers: range,
) -> tuple[Results, Reader]:
    """Play the games `numbers` of `seed`. If that is one game, the reader has it."""
    deck = tuple(deck or rules.deck)
    shape, count = smallest_shape(rules.players, deck), 1
    if shape.seats == 2:
        shape, count = shape._replace(ring=LONG_RING), min(len(numbers), WIDTH)
    records, setups = blank(State, shape, count + 2), make_setup(rules, deck).copy()
    records["strategy"][:, : rules.players] = strategies
    give_decks(setups, decks)
    by_chance = bool(setups["side_piles"][0]) or any(map(is_by_chance, strategies))
    results = Results.blank(rules.players, len(numbers))
    games, spares, blocks = records[:count], records[count:], blank(Blocks, None, 1)
    play_games(games, spares, blocks, setups, signed(seed), numbers.start, by_chance, results.table)
    return results, Reader(games[0], blank(Belief, shape, 0), rules.players)
