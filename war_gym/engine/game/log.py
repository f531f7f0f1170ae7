"""Keep a round for those who are shown it once the next one lies on the table."""

from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.compiler.lanes import LANES, blend, load, permute, store_bytes
from war_gym.engine.compiler.records import Array
from war_gym.engine.game.decks import ROTATIONS, pile_size, seat_after, seat_count
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import State

_BYTE = 8


@inlined
def logged_card(game: State, slot: int) -> tuple[int, int, int]:
    """Of the card put under at `slot`: its rank, 1 if it lay face up, and its place in the pot."""
    return _unpack_compiled(game.log.entries[slot] + 0)


def logged_cards(entries: Array) -> list[tuple[int, int, int]]:
    return [*map(_unpack, entries.tolist())]


def _unpack(entry: int) -> tuple[int, int, int]:
    return entry & 255, entry >> _BYTE & 1, entry >> 2 * _BYTE


_unpack_compiled = inlined(_unpack)


@inlined
def has_last_pot(game: State) -> bool:
    """Whether the log is of the round before the one on the table, or of the game's last."""
    return game.log.number == game.rounds - (pile_size(game, 0) > 0)


@inlined
def _entry(rank: int, face_up: int, place: int) -> int:
    return rank | face_up << _BYTE | place << 2 * _BYTE


@compiled
def log_round(game: State, setup: Setup, shuffled: bool) -> None:
    """Note the waiting pot, which is about to go under in `game.order`."""
    log = game.log
    log.number, log.taker, log.size, log.shuffled = game.rounds, game.taker, game.pot_size, shuffled
    for seat in range(seat_count(game, setup)):
        log.laid[seat] = game.laid[seat]
    for slot in range(game.pot_size):
        seat, place = game.taker + 0, game.order[slot] + 0
        index = place
        while index >= game.laid[seat]:
            seat, index = seat_after(game, setup, seat, 1), index - game.laid[seat]
        log.entries[slot] = _entry(game.pot[place], game.face_up[seat, index], place)


@inlined
def log_pair(
    game: State, taker: int, high: int, low: int, loser_first: int, shuffled: bool
) -> None:
    """The short cut for a pot of `pairs`."""
    log = game.log
    log.number, log.taker, log.size, log.shuffled = game.rounds, taker, 2, shuffled
    log.laid[0] = log.laid[1] = 1
    log.entries[loser_first], log.entries[1 - loser_first] = _entry(high, 1, 0), _entry(low, 1, 1)


@inlined
def log_war(game: State, order: Array, shuffled: bool) -> None:
    """The short cut for a pot of `wars`."""
    log, taker, mine = game.log, game.taker, game.laid[game.taker] + 0
    log.number, log.taker, log.size, log.shuffled = game.rounds, taker, game.pot_size, shuffled
    log.laid[0], log.laid[1] = game.laid[0], game.laid[1]
    others = permute(load(game.face_up[1 - taker], 0), load(ROTATIONS, LANES - mine))
    face_up = blend(load(game.face_up[taker], 0), others, mine)
    store_bytes(log.entries, permute(load(game.pot, 0), order), permute(face_up, order), order)
