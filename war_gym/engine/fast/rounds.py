"""Rounds by a fast path where there is one, and else by the rules themselves.

`beliefs` has one for each of the first seats, and may be empty. It is None in a game that nobody
watches, which then keeps no habits and no log either.
"""

from war_gym.engine.belief.pick_ups import log_round, note_habit
from war_gym.engine.belief.tracking import watch_fight, watch_pick_up
from war_gym.engine.compiler import Rows, compiled, inlined
from war_gym.engine.compiler.interrupts import poll_interrupt
from war_gym.engine.fast.beliefs import watch_pair
from war_gym.engine.fast.pairs import is_pair, lay_pair, pick_up_pair
from war_gym.engine.fast.support import is_fast
from war_gym.engine.fast.wars import arrange_war, fight_war, is_small_war, log_war, put_war_under
from war_gym.engine.game.decks import seat_count
from war_gym.engine.game.orders import arrange, is_forced, matching_actions, place_next_card
from war_gym.engine.game.rounds import fight, put_under
from war_gym.engine.game.state import LIMIT, PLAYING, WAITING, Setup
from war_gym.engine.game.strategies import ACTION_COUNT, AS_ORDERED, ASK, RANDOM, SMF
from war_gym.engine.tables import Belief, Tracked


@inlined
def advance(
    game: Tracked, beliefs: Rows[Belief], setup: Setup, strategy: int, for_seat_0: bool
) -> None:
    """Pick up a waiting pot by `strategy`, then play until the game ends or a player is asked.

    A game that is played `for_seat_0` also stops once that seat is out.
    """
    while True:
        if game.status == WAITING:
            if strategy == ASK:
                return
            pick_up(game, beliefs, setup, strategy)
        if game.status != PLAYING or (for_seat_0 and game.size[0] == 0):
            return
        if game.rounds == setup.max_rounds:
            game.status = LIMIT
            return
        if not for_seat_0:
            poll_interrupt(game.key + game.rounds, 1)
        fight_round(game, beliefs, setup)
        strategy = game.strategy[max(game.taker, 0)] + 0  # a draw has no taker


@inlined
def fight_round(game: Tracked, beliefs: Rows[Belief] | None, setup: Setup) -> None:
    is_laid = is_fast(game) and lay_pair(game)
    if not (is_laid or (is_fast(game) and fight_war(game, setup))):
        fight(game, setup)
    if beliefs is not None:
        for seat in range(len(beliefs)):
            if is_laid:
                watch_pair(beliefs[seat], game)
            else:
                watch_fight(beliefs[seat], game, setup, seat == game.taker)


@inlined
def pick_up(game: Tracked, beliefs: Rows[Belief] | None, setup: Setup, strategy: int) -> None:
    if is_fast(game) and is_pair(game, strategy):
        pick_up_pair(game, beliefs, strategy)
    else:
        pick_up_pot(game, beliefs, setup, strategy)


@compiled
def pick_up_pot(game: Tracked, beliefs: Rows[Belief] | None, setup: Setup, strategy: int) -> None:
    """Put any pot under by a fixed strategy or AS_ORDERED, and leave its order in `game.order`."""
    is_small, shuffled = is_fast(game) and is_small_war(game, strategy), strategy == RANDOM
    matches = 1 << RANDOM
    if is_small:
        matches = arrange_war(game, strategy)
    elif strategy != AS_ORDERED:
        arrange(game, setup, strategy, game.order)
    if beliefs is not None:
        is_even = is_fast(game) and game.laid[0] == game.laid[1] > 1
        if is_even and SMF <= strategy < ACTION_COUNT:  # no two actions order such piles alike
            matches = 1 << strategy
        elif not (is_small or shuffled):
            matches = matching_actions(game, setup)
        had_war = False
        for seat in range(seat_count(game, setup)):
            had_war |= game.laid[seat] > 1
        note_habit(game, game.taker, matches, not had_war)
        for seat in range(len(beliefs)):
            watch_pick_up(beliefs[seat], game, shuffled)
        if game.logging and is_small:
            log_war(game, shuffled)
        elif game.logging:
            log_round(game, setup, shuffled)
    if is_small:
        put_war_under(game)
    else:
        put_under(game, setup)


@compiled
def place_card(game: Tracked, beliefs: Rows[Belief], setup: Setup, action: int) -> None:
    """Place one card of the pot, which goes under as soon as the rest is forced."""
    place_next_card(game, action)
    if is_forced(game):
        pick_up_pot(game, beliefs, setup, AS_ORDERED)
