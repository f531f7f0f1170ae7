"""The parts for a taker who orders the pot card by card."""

from war_gym.engine.compiler.records import Array
from war_gym.engine.game.placing import unplaced
from war_gym.engine.observe.parts import part
from war_gym.engine.observe.sight import Sight, is_my_pot
from war_gym.rules import LOWEST_RANK

PLACED_SHOWN = 4


@part(lambda rules: rules.distinct_ranks)
def to_place(out: Array, sight: Sight) -> None:
    game = sight.game
    if is_my_pot(sight):
        for slot in range(game.placed, game.pot_size):
            out[unplaced(game, slot) - LOWEST_RANK] += 1
        for index in range(len(out)):
            out[index] /= sight.setup.copies[index + LOWEST_RANK]


@part(PLACED_SHOWN)
def placed(out: Array, sight: Sight) -> None:
    game = sight.game
    for back in range(min(game.placed, PLACED_SHOWN) * is_my_pot(sight)):
        out[back] = sight.setup.level[game.pot[game.order[game.placed - 1 - back]]]


@part(1)
def placed_share(out: Array, sight: Sight) -> None:
    if is_my_pot(sight):
        out[0] = sight.game.placed / sight.game.pot_size
