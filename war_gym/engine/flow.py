"""Games with players who watch the table and are asked for their pick-ups.

`beliefs` holds one for each of the first seats; it is empty if nobody counts cards.
"""

from war_gym.engine.belief.habits import forget_habits, note_habit
from war_gym.engine.belief.pairs import (
    watch_pair,
    watch_pair_go_under,
    watch_pair_wait,
)
from war_gym.engine.belief.tracking import Belief, clear, watch_fight, watch_pick_up
from war_gym.engine.belief.wars import watch_war, watch_war_go_under
from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.compiler.records import Rows
from war_gym.engine.game.decks import card, deal, seat_count
from war_gym.engine.game.log import log_pair, log_round, log_war
from war_gym.engine.game.orders import arrange, matching_actions
from war_gym.engine.game.pairs import (
    actions_matching_pair,
    can_pick_up_pair,
    has_short_cuts,
    lay_pair,
    leave_pair_waiting,
    put_pair_under,
    puts_loser_first,
    waiting_pair,
)
from war_gym.engine.game.placing import is_forced, settle_card
from war_gym.engine.game.quick import fight_quickly
from war_gym.engine.game.rounds import put_under
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import LIMIT, NOBODY, PLAYING, WAITING, State
from war_gym.engine.game.strategies import (
    AS_ORDERED,
    ASK,
    HAS_SHORT_CUT,
    ORDERED,
    RANDOM,
)
from war_gym.engine.game.wars import actions_matching_war, is_small_war, order_war, put_war_under

_ASKED_OR_SHORT_CUT = HAS_SHORT_CUT << -ASK | 1  # bit 0 is ASK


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
        if has_short_cuts(game, setup):
            play_pairs(game, beliefs, setup)
        if game.status != PLAYING or (setup.seat_0_ends_game and game.size[0] == 0):
            return
        if game.rounds == setup.max_rounds:
            game.status = LIMIT
            return
        fight_watched(game, beliefs, setup)
        strategy = game.strategy[max(game.taker, 0)] + 0  # a draw has no taker


@inlined
def play_pairs(game: State, beliefs: Rows[Belief], setup: Setup) -> None:
    """Play on until a pair waits for a player who is asked, or the short cuts can go no further."""
    while game.status == PLAYING and game.rounds != setup.max_rounds:
        card_0, card_1 = card(game, 0, 0), card(game, 1, 0)
        taker, high, low = int(card_1 > card_0), max(card_0, card_1), min(card_0, card_1)
        strategy = game.strategy[taker] + 0
        if card_0 == card_1 or not _ASKED_OR_SHORT_CUT >> (strategy - ASK) & 1:
            return
        for observer in range(len(beliefs)):
            watch_pair(beliefs[observer], game, card_0, card_1)
        lay_pair(game)
        if strategy == ASK:
            leave_pair_waiting(game, taker, high, low)
            for observer in range(len(beliefs)):
                watch_pair_wait(beliefs[observer], high, low)
            return
        pick_up_pair(game, beliefs, setup, (taker, high, low), strategy)


@inlined
def pick_up_pair(
    game: State, beliefs: Rows[Belief], setup: Setup, pair: tuple[int, int, int], strategy: int
) -> None:
    """`pair` is the taker, the higher card and the lower."""
    taker, high, low = pair
    shuffled, loser_first = strategy == RANDOM, puts_loser_first(game, strategy)
    for observer in range(len(beliefs)):
        watch_pair_go_under(beliefs[observer], game, taker, high, low, loser_first, shuffled)
    note_habit(game, taker, actions_matching_pair(loser_first, shuffled), True)
    if setup.logging:
        log_pair(game, taker, high, low, loser_first, shuffled)
    put_pair_under(game, taker, high, low, loser_first)


@inlined
def fight_watched(game: State, beliefs: Rows[Belief], setup: Setup) -> None:
    fight_quickly(game, setup)
    if game.status == WAITING:
        for observer in range(len(beliefs)):
            if has_short_cuts(game, setup):
                watch_war(beliefs[observer], game, observer == game.taker)
            else:
                watch_fight(beliefs[observer], game, setup, observer == game.taker)


@inlined
def _pick_up(game: State, beliefs: Rows[Belief], setup: Setup, strategy: int) -> None:
    if can_pick_up_pair(game, setup, strategy):
        pick_up_pair(game, beliefs, setup, waiting_pair(game), strategy)
    elif has_short_cuts(game, setup) and is_small_war(game, strategy):
        pick_up_war(game, beliefs, setup, strategy)
    else:
        pick_up_any(game, beliefs, setup, strategy)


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
def pick_up_war(game: State, beliefs: Rows[Belief], setup: Setup, action: int) -> None:
    order = order_war(game, action)
    note_habit(game, game.taker, actions_matching_war(game, action), False)
    for observer in range(len(beliefs)):
        watch_war_go_under(beliefs[observer], game, order, action == RANDOM)
    if setup.logging:
        log_war(game, order, action == RANDOM)
    put_war_under(game, order)


@compiled
def place_card(game: State, beliefs: Rows[Belief], setup: Setup, action: int) -> None:
    """Settle one card. The pot goes under as soon as the rest is forced."""
    settle_card(game, action)
    if is_forced(game):
        pick_up_any(game, beliefs, setup, AS_ORDERED)
