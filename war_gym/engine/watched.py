"""Games with players who watch the table and are asked for their pick-ups.

`memories` holds one memory for each of the first seats; it is empty if nobody counts cards.
"""

from war_gym.engine.decks import deal, seat_count
from war_gym.engine.duel import is_duel, put_pair_under, turn_up
from war_gym.engine.jit import compiled, inlined
from war_gym.engine.memory import clear, watch_fight, watch_pick_up
from war_gym.engine.orders import ASK, ORDERED, RANDOM, arrange, matching_actions
from war_gym.engine.rounds import fight, put_under
from war_gym.engine.state import LIMIT, PLAYING, WAITING, Array, Game, Setup
from war_gym.rules import LOWEST_RANK

NO_STRATEGY = -1


@compiled
def start(game: Game, memories: Array, setup: Setup, seed: int, number: int) -> None:
    deal(game, setup, seed, number)
    for seat in range(seat_count(game, setup)):
        game.fits_last[seat] = 0
        game.fits_plain[seat] = game.fits_all[seat] = ORDERED | 1 << RANDOM
    for watcher in range(len(memories)):
        clear(memories[watcher], game, setup)


@inlined
def advance(game: Game, memories: Array, setup: Setup, strategy: int) -> None:
    """Pick up a waiting pot by `strategy`, then play until the game ends or a player is asked."""
    while True:
        if game.status == WAITING:
            if strategy == ASK:
                return
            pick_up(game, memories, setup, strategy)
        if game.status != PLAYING or (setup.seat_0_ends_game and game.size[0] == 0):
            return
        if game.rounds == setup.max_rounds:
            game.status = LIMIT
            return
        if not (is_duel(game, setup) and turn_up(game, memories)):
            _fight_watched(game, memories, setup)
        strategy = game.strategy[max(game.taker, 0)]  # a draw has no taker


@compiled
def _fight_watched(game: Game, memories: Array, setup: Setup) -> None:
    fight(game, setup)
    if game.status == WAITING:
        for watcher in range(len(memories)):
            watch_fight(memories[watcher], game, setup, watcher == game.taker)


@inlined
def pick_up(game: Game, memories: Array, setup: Setup, strategy: int) -> None:
    """Put the waiting pot under by a fixed strategy."""
    if is_duel(game, setup) and game.pot_size == 2 and game.pot[0] != game.pot[1]:
        _note_habit(game, put_pair_under(game, memories, strategy), True)
    else:
        pick_up_any(game, memories, setup, strategy)


@compiled
def pick_up_any(game: Game, memories: Array, setup: Setup, strategy: int) -> None:
    """Put any pot under by a fixed strategy, or with NO_STRATEGY in `game.order` as it stands."""
    if strategy != NO_STRATEGY:
        arrange(game, setup, strategy, game.order)
    shuffled, plain, even = strategy == RANDOM, True, len(game.top) == 2
    for seat in range(seat_count(game, setup)):
        plain &= game.laid[seat] <= 1
        even &= 2 * game.laid[seat] == game.pot_size
    if shuffled or (even and not plain and strategy > 0 and ORDERED >> strategy & 1):
        _note_habit(game, 1 << strategy, plain)  # no two actions treat two even piles alike
    else:
        _note_habit(game, matching_actions(game, setup), plain)
    for watcher in range(len(memories)):
        watch_pick_up(memories[watcher], game, shuffled)
    put_under(game, setup)


@inlined
def _note_habit(game: Game, matches: int, plain: bool) -> None:
    game.fits_last[game.taker] = matches
    game.fits_all[game.taker] &= matches
    if plain:
        game.fits_plain[game.taker] &= matches


@compiled
def place_card(game: Game, memories: Array, setup: Setup, action: int) -> None:
    """Settle the next card to go under: the nearest to the rank that `action` names.

    Of two equally near, the lower goes. The pot goes under as soon as the rest is forced.
    """
    if game.placed == 0:
        for index in range(game.pot_size):
            game.order[index] = index
    nearest, least = game.placed, 1 << 30
    for slot in range(game.placed, game.pot_size):
        gap = game.pot[game.order[slot]] - (action + LOWEST_RANK)
        distance = 2 * abs(gap) + (gap > 0)
        if distance < least:
            nearest, least = slot, distance
    chosen = game.order[nearest]
    for slot in range(nearest, game.placed, -1):
        game.order[slot] = game.order[slot - 1]
    game.order[game.placed] = chosen
    game.placed += 1
    if is_forced(game):
        pick_up_any(game, memories, setup, NO_STRATEGY)


@inlined
def unplaced(game: Game, slot: int) -> int:
    """The rank at `slot`, from `game.placed` on, among the cards still to be placed."""
    return game.pot[game.order[slot] if game.placed else slot] + 0


@inlined
def is_forced(game: Game) -> bool:
    """Whether all the cards still to be placed have one rank."""
    for slot in range(game.placed + 1, game.pot_size):
        if unplaced(game, slot) != unplaced(game, game.placed):
            return False
    return True
