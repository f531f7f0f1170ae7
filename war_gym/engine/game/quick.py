"""A round that nobody watches: by a short cut where there is one, else by the rules themselves."""

from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.game.decks import card
from war_gym.engine.game.orders import arrange
from war_gym.engine.game.pairs import (
    can_pick_up_pair,
    has_short_cuts,
    lay_pair,
    leave_pair_waiting,
    put_pair_under,
    puts_loser_first,
)
from war_gym.engine.game.rounds import fight, put_under
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import PLAYING, WAITING, State
from war_gym.engine.game.wars import fight_war, is_small_war, order_war, put_war_under


@compiled
def fight_quickly(game: State, setup: Setup) -> None:
    card_0, card_1, quick = card(game, 0, 0), card(game, 1, 0), has_short_cuts(game, setup)
    if quick and card_0 != card_1:
        lay_pair(game)
        leave_pair_waiting(game, int(card_1 > card_0), max(card_0, card_1), min(card_0, card_1))
    elif not (quick and fight_war(game, setup)):
        fight(game, setup)


@compiled
def settle(game: State, setup: Setup) -> None:
    """Let the taker's fixed strategy pick up the pot, if there is one."""
    if game.status != WAITING:
        return
    strategy = game.strategy[game.taker] + 0
    if can_pick_up_pair(game, setup, strategy):
        put_pair_under(game, game.taker, game.pot[0], game.pot[1], puts_loser_first(game, strategy))
    elif has_short_cuts(game, setup) and is_small_war(game, strategy):
        put_war_under(game, order_war(game, strategy))
    else:
        arrange(game, setup, strategy, game.order)
        put_under(game, setup)


@inlined
def play_cards(game: State, setup: Setup, seat: int, cards: int) -> None:
    """Play whole rounds until `seat` has laid at least `cards`, or the game is over."""
    while cards > 0 and game.status == PLAYING:
        fight_quickly(game, setup)
        cards -= game.laid[seat]
        settle(game, setup)
