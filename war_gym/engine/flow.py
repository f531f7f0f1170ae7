"""Games with players who watch the table and are asked for their pick-ups.

`beliefs` holds one for each of the first seats; it is empty if nobody counts cards.
"""

from war_gym.engine.belief.habits import forget_habits, note_habit
from war_gym.engine.belief.pairs import watch_pair, watch_pair_go_under
from war_gym.engine.belief.tracking import Belief, clear, watch_fight, watch_pick_up
from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.compiler.records import Rows
from war_gym.engine.game.decks import card, deal, place, seat_count
from war_gym.engine.game.log import log_pair, log_round
from war_gym.engine.game.orders import arrange, matching_actions
from war_gym.engine.game.pairs import (
    actions_matching_pair,
    has_short_cuts,
    put_pair_under,
    puts_loser_first,
    turn_up_pair,
)
from war_gym.engine.game.placing import is_forced, settle_card
from war_gym.engine.game.rounds import fight, put_under
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import LIMIT, NOBODY, PLAYING, WAITING, State
from war_gym.engine.game.strategies import AS_ORDERED, ASK, HAS_SHORT_CUT, ORDERED, RANDOM


@compiled
def start(game: State, beliefs: Rows[Belief], setup: Setup, seed: int, number: int) -> None:
    deal(game, setup, seed, number)
    game.deals += 1
    game.announced, game.log.number = 0, NOBODY
    for seat in range(seat_count(game, setup)):
        forget_habits(game, seat)
    for observer in range(len(beliefs)):
        clear(beliefs[observer], game, setup)


@inlined
def advance(game: State, beliefs: Rows[Belief], setup: Setup, strategy: int) -> None:
    """Pick up a waiting pot by `strategy`, then play until the game ends or a player is asked."""
    while True:
        if game.status == WAITING:
            if strategy == ASK:
                return
            _pick_up(game, beliefs, setup, strategy)
        if game.status != PLAYING or (setup.seat_0_ends_game and game.size[0] == 0):
            return
        if game.rounds == setup.max_rounds:
            game.status = LIMIT
            return
        _fight(game, beliefs, setup)
        strategy = game.strategy[max(game.taker, 0)]  # a draw has no taker


@inlined
def _fight(game: State, beliefs: Rows[Belief], setup: Setup) -> None:
    card_0, card_1 = card(game, 0, 0), card(game, 1, 0)
    if card_0 == card_1 or not has_short_cuts(game, setup):
        _fight_any(game, beliefs, setup)
        return
    for observer in range(len(beliefs)):
        watch_pair(beliefs[observer], game, card_0, card_1)
    turn_up_pair(game, card_0, card_1)


@compiled
def _fight_any(game: State, beliefs: Rows[Belief], setup: Setup) -> None:
    fight(game, setup)
    if game.status == WAITING:
        for observer in range(len(beliefs)):
            watch_fight(beliefs[observer], game, setup, observer == game.taker)


@inlined
def _pick_up(game: State, beliefs: Rows[Belief], setup: Setup, strategy: int) -> None:
    is_pair = has_short_cuts(game, setup) and game.pot_size == 2 and game.pot[0] != game.pot[1]
    if not (is_pair and HAS_SHORT_CUT >> strategy & 1):
        pick_up_any(game, beliefs, setup, strategy)
        return
    taker, shuffled, loser_first = (
        game.taker & 1,
        strategy == RANDOM,
        puts_loser_first(game, strategy),
    )
    first, second = place(game, taker, game.size[taker]), place(game, taker, game.size[taker] + 1)
    for observer in range(len(beliefs)):
        watch_pair_go_under(beliefs[observer], game, first, second, loser_first, shuffled)
    note_habit(game, actions_matching_pair(loser_first, shuffled), True)
    if setup.logging:
        log_pair(game, loser_first, shuffled)
    put_pair_under(game, first, second, loser_first)


@compiled
def pick_up_any(game: State, beliefs: Rows[Belief], setup: Setup, strategy: int) -> None:
    """Put any pot under by a fixed strategy, or AS_ORDERED."""
    if strategy != AS_ORDERED:
        arrange(game, setup, strategy, game.order)
    shuffled, plain, even = strategy == RANDOM, True, len(game.top) == 2
    for seat in range(seat_count(game, setup)):
        plain &= game.laid[seat] <= 1
        even &= 2 * game.laid[seat] == game.pot_size
    if shuffled or (even and not plain and strategy > 0 and ORDERED >> strategy & 1):
        note_habit(game, 1 << strategy, plain)  # no two actions treat two even piles alike
    else:
        note_habit(game, matching_actions(game, setup), plain)
    for observer in range(len(beliefs)):
        watch_pick_up(beliefs[observer], game, shuffled)
    if setup.logging:
        log_round(game, setup, shuffled)
    put_under(game, setup)


@compiled
def place_card(game: State, beliefs: Rows[Belief], setup: Setup, action: int) -> None:
    """Settle one card. The pot goes under as soon as the rest is forced."""
    settle_card(game, action)
    if is_forced(game):
        pick_up_any(game, beliefs, setup, AS_ORDERED)
