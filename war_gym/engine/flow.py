"""Games with players who watch the table and are asked for their pick-ups.

`beliefs` holds one for each of the first seats; it is empty if nobody counts cards.
"""

from war_gym.engine.belief.habits import forget_habits, note_habit
from war_gym.engine.belief.pairs import watch_pair, watch_pair_go_under
from war_gym.engine.belief.tracking import Belief, clear, watch_fight, watch_pick_up
from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.compiler.records import Rows
from war_gym.engine.game.decks import card, deal, seat_count
from war_gym.engine.game.log import log_pair, log_round
from war_gym.engine.game.orders import arrange, matching_actions
from war_gym.engine.game.pairs import (
    actions_matching_pair,
    has_short_cuts,
    is_pair,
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
        if has_short_cuts(game, setup) and len(beliefs) == 0:
            strategy = _play_pairs(game, beliefs, 0, setup, strategy)  # compiled without watchers
        elif has_short_cuts(game, setup):
            strategy = _play_pairs(game, beliefs, len(beliefs), setup, strategy)
        if game.status == WAITING:
            if strategy == ASK:
                return
            pick_up_any(game, beliefs, setup, strategy)
            if has_short_cuts(game, setup):
                continue
        if game.status != PLAYING or (setup.seat_0_ends_game and game.size[0] == 0):
            return
        if game.rounds == setup.max_rounds:
            game.status = LIMIT
            return
        _fight_any(game, beliefs, setup)
        strategy = game.strategy[max(game.taker, 0)] + 0  # a draw has no taker


@inlined
def _play_pairs(
    game: State, beliefs: Rows[Belief], observers: int, setup: Setup, strategy: int
) -> int:
    """`advance` as far as the short cuts go. Return the strategy for a pot that is left waiting."""
    taker = game.taker & 1
    if game.status == WAITING:
        if strategy == ASK or not (is_pair(game) & HAS_SHORT_CUT >> strategy):
            return strategy
        _pick_up_pair(game, beliefs, observers, setup, taker, strategy)
    while game.status == PLAYING and game.rounds != setup.max_rounds:
        card_0, card_1 = card(game, 0, 0), card(game, 1, 0)
        if card_0 == card_1:
            break
        for observer in range(observers):
            watch_pair(beliefs[observer], game, card_0, card_1)
        taker = turn_up_pair(game, card_0, card_1)
        strategy = game.strategy[taker] + 0
        if strategy == ASK or not HAS_SHORT_CUT >> strategy & 1:
            break
        _pick_up_pair(game, beliefs, observers, setup, taker, strategy)
    return strategy


@inlined
def _pick_up_pair(
    game: State, beliefs: Rows[Belief], observers: int, setup: Setup, taker: int, strategy: int
) -> None:
    shuffled, loser_first = strategy == RANDOM, puts_loser_first(game, strategy)
    for observer in range(observers):
        watch_pair_go_under(beliefs[observer], game, taker, loser_first, shuffled)
    note_habit(game, taker, actions_matching_pair(loser_first, shuffled), True)
    if setup.logging:
        log_pair(game, loser_first, shuffled)
    put_pair_under(game, taker, loser_first)


@compiled
def _fight_any(game: State, beliefs: Rows[Belief], setup: Setup) -> None:
    fight(game, setup)
    if game.status == WAITING:
        for observer in range(len(beliefs)):
            watch_fight(beliefs[observer], game, setup, observer == game.taker)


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
        note_habit(game, game.taker, 1 << strategy, plain)  # two even piles show the action
    else:
        note_habit(game, game.taker, matching_actions(game, setup), plain)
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
