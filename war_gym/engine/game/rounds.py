"""The rules of a round, for any number of players. Sets of seats are bit masks."""

from functools import lru_cache

import numpy as np

from war_gym.engine.compiler import compiled, inlined
from war_gym.engine.compiler.memory import clear_flags
from war_gym.engine.compiler.rings import reverse
from war_gym.engine.game.chance import SIDE_PILE, draw, shuffle
from war_gym.engine.game.decks import card, holders, place, seat_after, seat_count
from war_gym.engine.game.state import (
    BOTTOM,
    DRAW,
    NOBODY,
    PLAYING,
    REVERSED_PILE,
    SHORT_DRAWS,
    SHORT_LAYS_LAST_CARD,
    SHORT_LOSES,
    SHORT_MATCHED,
    SHORT_REUSES,
    SHUFFLED_PILE,
    WAITING,
    WIN,
    Setup,
    State,
    make_setup,
)
from war_gym.rules import LOWEST_RANK, Rules


@compiled
def fight(game: State, setup: Setup) -> None:
    """Play a round and its wars, up to the pick-up. The game is then WAITING, or a DRAW."""
    game.rounds += 1
    for seat in range(seat_count(game, setup)):
        game.laid[seat] = game.turned_over[seat] = 0
    fighters, stake = holders(game, setup), 1
    while _several(fighters):
        fighters = _battle(game, setup, fighters, stake)
        if _several(fighters):
            game.wars += 1
            fighters = _fighters_of_war(game, setup, fighters)
            stake = war_stake(game, setup, fighters, 0)
    if fighters:
        _gather_pot(game, setup, fighters)
    else:
        end_in_draw(game, setup)


@inlined
def _battle(game: State, setup: Setup, fighters: int, stake: int) -> int:
    """Each fighter lays up to `stake` cards, the last face up. Return those with the best card."""
    highest = with_highest = with_lowest = 0
    for seat in range(seat_count(game, setup)):
        if fighters >> seat & 1:
            _lay(game, setup, seat, min(stake, game.size[seat]))
            game.face_up[seat, game.laid[seat] - 1] = True
            rank = card(game, seat, -1)  # with nothing left to lay, the card that is already up
            with_highest = with_highest * (rank <= highest) | (rank >= highest) << seat
            with_lowest |= (rank == setup.lowest_rank) << seat
            highest = max(highest, rank)
    best = winning_rank(setup, highest, with_lowest != 0)
    return with_highest if best == highest else with_lowest


def _winning_rank(setup: Setup, highest: int, lowest_is_up: bool) -> int:
    """Of a battle, given its highest card and whether it has a card of the lowest rank."""
    return setup.lowest_rank if lowest_is_up & (highest == setup.beaten_by_lowest) else highest


winning_rank = inlined(_winning_rank)


@inlined
def war_stake(game: State, setup: Setup, fighters: int, depth: int) -> int:
    """How many cards each is to lay in a war that begins `depth` cards down the decks."""
    stake = setup.face_down + 1
    for seat in range(seat_count(game, setup) if setup.short == SHORT_MATCHED else 0):
        if fighters >> seat & 1 and game.size[seat] > depth:
            stake = min(stake, game.size[seat] - depth)
    return stake


@inlined
def _fighters_of_war(game: State, setup: Setup, tied: int) -> int:
    """Who fights the war after a tie. One seat takes the pot unopposed; none is a draw."""
    holding = holders(game, setup)
    called = tied | holding
    if setup.only_tied_fight:
        called = tied if tied & holding else holding
    if not _several(called) or setup.short in (SHORT_LAYS_LAST_CARD, SHORT_MATCHED):
        return called & holding
    if setup.short == SHORT_REUSES:
        return called if called & holding else 0

    # Otherwise a fighter who cannot lay the whole war draws the game, or is out.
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
    if setup.winnings != BOTTOM and count > game.size[seat] - game.aside[seat]:
        _turn_over_side_pile(game, setup, seat)
    clear_flags(game.face_up[seat], game.laid[seat], count)
    game.top[seat] = place(game, seat, count)
    game.size[seat] -= count
    game.laid[seat] += count


@compiled
def _turn_over_side_pile(game: State, setup: Setup, seat: int) -> None:
    count = game.aside[seat] + 0
    first = place(game, seat, game.size[seat] - count)
    if setup.winnings == SHUFFLED_PILE:
        key = draw(game.key, SIDE_PILE, game.rounds * setup.players + seat)
        shuffle(game.cards[seat], first, count, key)
    elif setup.winnings == REVERSED_PILE:
        reverse(game.cards[seat], first, count)
    else:
        raise ValueError("the engine has no branch for this value of winnings")
    game.aside[seat], game.turned_over[seat] = 0, count


@inlined
def _gather_pot(game: State, setup: Setup, takers: int) -> None:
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
    if setup.winnings != BOTTOM:
        game.aside[taker] += size
    game.status = PLAYING if _several(holders(game, setup)) else WIN


@inlined
def take_back(game: State, setup: Setup) -> None:
    """Return each pile to the top of its deck."""
    for seat in range(seat_count(game, setup)):
        game.top[seat] = place(game, seat, -game.laid[seat])
        game.size[seat] += game.laid[seat]


@inlined
def end_in_draw(game: State, setup: Setup) -> None:
    take_back(game, setup)
    game.status, game.taker = DRAW, NOBODY


@inlined
def _several(seats: int) -> bool:
    return seats & (seats - 1) != 0


@lru_cache(maxsize=4096)
def best_card(rules: Rules, *cards: int) -> int:
    """The rank that wins among cards that are turned up together, for callers in Python."""
    setup = make_setup(rules, (LOWEST_RANK,)).view(np.recarray)[0]
    return int(_winning_rank(setup, max(cards), LOWEST_RANK in cards))


def longest_pile(rules: Rules) -> int:
    """The most cards that one of two players can lay in a round, however the cards are shared."""
    stake = rules.face_down + 1
    wars = -(-(rules.cards // 2 - 1) // stake)  # until the shorter deck is used up
    if rules.short == "reuse":
        wars += max(rules.suits, rules.jokers) - 1  # its last card can tie with each other copy
    return min(rules.cards - 1, 1 + stake * wars)
