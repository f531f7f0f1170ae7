"""The rules of a round, for any number of players. Sets of seats are bit masks."""

from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.game.chance import SIDE_PILE, draw, shuffle
from war_gym.engine.game.decks import card, clear_flags, place, seat_after, seat_count
from war_gym.engine.game.setup import SHORT_DRAWS, SHORT_LAYS_LAST_CARD, SHORT_LOSES, Setup
from war_gym.engine.game.state import DRAW, NOBODY, PLAYING, STALLED, WAITING, WIN, State


@compiled
def fight(game: State, setup: Setup) -> None:
    """Play a round and its wars, up to the pick-up. The game is then WAITING, or a DRAW."""
    game.rounds += 1
    for seat in range(seat_count(game, setup)):
        game.laid[seat] = game.reshuffled[seat] = 0
    fighters, stake = holders(game, setup), 1
    while _several(fighters):
        fighters = _battle(game, setup, fighters, stake)
        if _several(fighters):
            game.wars += 1
            fighters, stake = _muster(game, setup, fighters), setup.face_down + 1
    if fighters:
        _gather(game, setup, fighters)
    else:
        end_in_draw(game, setup)


@inlined
def _battle(game: State, setup: Setup, fighters: int, stake: int) -> int:
    """Each fighter lays up to `stake` cards, the last face up. Return those with the highest."""
    highest = leaders = 0
    for seat in range(seat_count(game, setup)):
        if fighters >> seat & 1:
            _lay(game, setup, seat, min(stake, game.size[seat]))
            game.face_up[seat, game.laid[seat] - 1] = True
            rank = card(game, seat, -1)
            leaders = leaders * (rank <= highest) | (rank >= highest) << seat
            highest = max(highest, rank)
    return leaders


@inlined
def _muster(game: State, setup: Setup, tied: int) -> int:
    """Who fights the war after a tie. One seat takes the pot unopposed; none is a draw."""
    holding = holders(game, setup)
    called = tied | holding
    if setup.only_tied_fight:
        called = tied if tied & holding else holding
    if not _several(called) or setup.short == SHORT_LAYS_LAST_CARD:
        return called & holding

    able = most = richest = 0
    for seat in range(seat_count(game, setup)):
        if called >> seat & 1:
            size = game.size[seat]
            able |= (size > setup.face_down) << seat
            richest = richest * (size <= most) | (size >= most) << seat
            most = max(most, size)
    if setup.short == SHORT_DRAWS:
        return called if able == called else 0
    if setup.short != SHORT_LOSES:
        raise ValueError("the engine has no branch for this value of short")
    if not able and _several(richest):
        return 0
    staying = able if able else richest
    for seat in range(seat_count(game, setup)):
        if (called & ~staying) >> seat & 1:
            _lay(game, setup, seat, game.size[seat] + 0)
    return staying


@inlined
def _lay(game: State, setup: Setup, seat: int, count: int) -> None:
    """Move cards from a deck to its pile, face down. They stay where they are in the ring."""
    aside = game.aside[seat]
    if setup.side_piles and count > game.size[seat] - aside:
        key = draw(game.key, SIDE_PILE, game.rounds * setup.players + seat)
        shuffle(game.cards[seat], place(game, seat, game.size[seat] - aside), aside + 0, key)
        game.aside[seat], game.reshuffled[seat] = 0, aside
    clear_flags(game.face_up[seat], game.laid[seat], count)
    game.top[seat] = place(game, seat, count)
    game.size[seat] -= count
    game.laid[seat] += count


@inlined
def _gather(game: State, setup: Setup, takers: int) -> None:
    taker = size = 0
    while takers >> taker > 1:
        taker += 1
    for turn in range(seat_count(game, setup)):
        seat = seat_after(game, setup, taker, turn)
        for depth in range(-game.laid[seat], 0):
            game.pot[size] = card(game, seat, depth)
            size += 1
    game.status, game.taker, game.pot_size, game.placed = WAITING, taker, size, 0


@compiled
def put_under(game: State, setup: Setup) -> None:
    """End the round: the pot goes under the taker's deck in `game.order`."""
    taker, size = game.taker, game.pot_size
    bottom, wrap = place(game, taker, game.size[taker]), len(game.cards[0]) - 1
    for index in range(size):
        game.cards[taker, (bottom + index) & wrap] = game.pot[game.order[index]]
    game.size[taker] += size
    if setup.side_piles:
        game.aside[taker] += size
    game.status = PLAYING if _several(holders(game, setup)) else WIN


@inlined
def take_back(game: State, setup: Setup) -> None:
    """Return each pile to the top of its deck."""
    for seat in range(seat_count(game, setup)):
        game.top[seat] = place(game, seat, -game.laid[seat])
        game.size[seat] += game.laid[seat]


@compiled
def stall(game: State, setup: Setup) -> None:
    """Lay the piles of a DRAW on the table again."""
    for seat in range(seat_count(game, setup)):
        game.top[seat] = place(game, seat, game.laid[seat])
        game.size[seat] -= game.laid[seat]
    game.status = STALLED


@inlined
def end_in_draw(game: State, setup: Setup) -> None:
    take_back(game, setup)
    game.status, game.taker = DRAW, NOBODY


@inlined
def holders(game: State, setup: Setup) -> int:
    holding = 0
    for seat in range(seat_count(game, setup)):
        holding |= (game.size[seat] > 0) << seat
    return holding


@inlined
def _several(seats: int) -> bool:
    return seats & (seats - 1) != 0
