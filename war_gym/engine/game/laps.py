"""Play games between fixed strategies, side by side, each to the end of its `lap`.

A war that takes more cards than the lap has left is not fought. Sets of games are bit masks.
"""

from war_gym.engine.compiler.bits import pop_lowest
from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.compiler.records import Rows
from war_gym.engine.game.blocks import Blocks, enter, leave, play_block
from war_gym.engine.game.decks import card
from war_gym.engine.game.pairs import has_short_cuts
from war_gym.engine.game.quick import fight_quickly, settle
from war_gym.engine.game.rounds import take_back
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import DRAW, PLAYING, State


@inlined
def begin_lap(
    blocks: Blocks, index: int, game: State, setup: Setup, seat: int, cards: int, last_round: int
) -> None:
    game.lap.seat, game.lap.cards, game.lap.last_round = seat, cards, last_round
    if _lasts(game):
        enter(blocks, index, game, setup, min(cards, last_round - game.rounds))


@inlined
def finish_laps(blocks: Blocks, games: Rows[State], setup: Setup, playing: int) -> None:
    while playing:
        playing = take_turns(blocks, games, setup, playing)


@compiled
def take_turns(blocks: Blocks, games: Rows[State], setup: Setup, playing: int) -> int:
    """Play each of a set of games a little further. Return those that have further to go."""
    stopped = playing & ~play_block(blocks, games, setup) if blocks.members else playing
    while stopped:
        index, stopped = pop_lowest(stopped)
        game, lap = games[index], games[index].lap
        if blocks.members >> index & 1:
            lap.cards -= leave(blocks, index, game)
        while _lasts(game) and _play_round(game, setup):
            most_cards = min(lap.cards, lap.last_round - game.rounds)
            if _lasts(game) and enter(blocks, index, game, setup, most_cards):
                break
    return blocks.members


@inlined
def _lasts(game: State) -> bool:
    return (game.status == PLAYING) & (game.lap.cards > 0) & (game.rounds < game.lap.last_round)


@inlined
def _play_round(game: State, setup: Setup) -> bool:
    """By the general code. Return False if the lap is too short for it."""
    lap, pile = game.lap, setup.face_down + 2
    is_full_war = (card(game, 0, 0) == card(game, 1, 0)) & (pile <= min(game.size[0], game.size[1]))
    if has_short_cuts(game, setup) & is_full_war & (pile > lap.cards):
        return False
    fight_quickly(game, setup)
    if game.laid[lap.seat] > lap.cards:
        if game.status != DRAW:
            take_back(game, setup)
        game.status, game.rounds = PLAYING, game.rounds - 1
        return False
    lap.cards -= game.laid[lap.seat]
    settle(game, setup)
    return True
