"""The top cards of 32 two-seat worlds side by side, from the place of the waiting pot on.

As in `pairs`, no card moves while both decks last. A world that needs more takes the general code.
"""

from typing import Annotated

import numpy as np

from war_gym.engine.compiler.bits import pop_lowest
from war_gym.engine.compiler.columns import WIDTH, read, to_set, write
from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.compiler.records import Array, Record, Rows
from war_gym.engine.game.decks import card, copy_position, place
from war_gym.engine.game.quick import play_cards
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import DRAW, PLAYING, WIN, State
from war_gym.engine.game.strength import deck_strength
from war_gym.engine.search.stakes import CERTAIN_LOSS, Stakes, risk

ROWS = 48
MINE, THEIRS = range(2)
RANK_BITS = 6  # a card is its rank, with its strength in the bits above. No card is 0.
RANK = (1 << RANK_BITS) - 1
Column = Annotated[Array, np.int16, WIDTH]


class Window(Record):
    first: int  # of its worlds
    count: int
    rows: int
    accepted: int  # the sum of the risks under the best order so far
    tried: int  # and under the latest
    cards: Annotated[Array, np.int16, 2, ROWS, WIDTH]
    turned: Annotated[Array, np.int16, ROWS, WIDTH]  # where the plan has turned a pair round
    lasts: Column  # the rows in which both have a card
    horizon: Column  # rounds that begin before this row are played
    # A war may have begun above the pot, at a negative row.
    begun: Column
    decider: Column
    staked: Column
    offered: Column
    strength: Column
    size: Column
    final_strength: Column
    final_size: Column
    risks: Annotated[Array, np.int32, 2, WIDTH]  # under the plan, and under a change to it


@inlined
def encode(stakes: Stakes, rank: int) -> int:
    return int(stakes.strength[rank] << RANK_BITS | rank)


@compiled
def show_world(
    window: Window, lane: int, world: State, setup: Setup, stakes: Stakes, pot: int, ahead: int
) -> None:
    """Fill a lane, to be played through `pot` cards, and `ahead` more if a war has room."""
    taker, above = world.lap.seat, world.lap.cards
    for side in range(2):
        seat = taker ^ side
        for row in range(window.rows):
            rank = card(world, seat, above + row) * (above + row < world.size[seat])
            window.cards[side, row, lane] = encode(stakes, rank)
    lasts = min(min(world.size[0], world.size[1]) - above, window.rows) * (world.status == PLAYING)
    window.lasts[lane] = lasts
    window.horizon[lane] = max(pot, min(pot + ahead, lasts - setup.face_down - 1))
    window.begun[lane], window.decider[lane] = -above, -above % (setup.face_down + 1)
    staked = offered = 0
    for depth in range(above if lasts > 0 else 0):
        staked += stakes.strength[card(world, taker, depth)]
        offered += stakes.strength[card(world, 1 - taker, depth)]
    window.staked[lane], window.offered[lane], window.size[lane] = (
        staked,
        offered,
        world.size[taker],
    )


@inlined
def exchange(window: Window, side: int, one: int, other: int, where: Array) -> None:
    """Swap two rows of a deck, in the lanes of a condition."""
    upper, lower = read(window.cards[side, one]), read(window.cards[side, other])
    change = (upper ^ lower) & where
    write(window.cards[side, one], upper ^ change)
    write(window.cards[side, other], lower ^ change)


@compiled
def weigh(
    window: Window, worlds: Rows[State], trial: State, setup: Setup, stakes: Stakes, risks: Array
) -> int:
    """Write each lane's risk at its horizon, and return their sum."""
    unsettled, total = _tally(window, setup) & (1 << window.count) - 1, 0
    for lane in range(window.count):
        risks[lane] = risk(stakes, window.final_strength[lane], window.final_size[lane])
    while unsettled:
        lane, unsettled = pop_lowest(unsettled)
        risks[lane] = _play_out(window, lane, worlds[window.first + lane], trial, setup, stakes)
    for lane in range(window.count):
        total += risks[lane]
    return total


@inlined
def _tally(window: Window, setup: Setup) -> int:
    """Work out the final hands. Return the lanes whose rows do not reach the horizon."""
    lasts, horizon, begun = read(window.lasts), read(window.horizon), read(window.begun)
    decider, staked, offered = read(window.decider), read(window.staked), read(window.offered)
    strength, size = read(window.strength), read(window.size)
    for row in range(window.rows):
        mine, theirs = read(window.cards[MINE, row]), read(window.cards[THEIRS, row])
        staked, offered = staked + (mine >> RANK_BITS), offered + (theirs >> RANK_BITS)
        shown = (decider == row) & (row < lasts) & (begun < horizon)
        won, lost, laid = shown & (theirs < mine), shown & (mine < theirs), row + 1 - begun
        strength = strength + (offered & won) - (staked & lost)
        size = size + (laid & won) - (laid & lost)
        over = won | lost
        decider = decider - over + ((shown ^ over) & setup.face_down + 1)
        begun, staked, offered = begun + (laid & over), staked & (over ^ -1), offered & (over ^ -1)
    write(window.final_strength, strength)
    write(window.final_size, size)
    return int(to_set(begun < horizon))


@compiled
def _play_out(
    window: Window, lane: int, world: State, trial: State, setup: Setup, stakes: Stakes
) -> int:
    taker, above = world.lap.seat, world.lap.cards
    copy_position(trial, world, setup)
    for side in range(2):
        seat = taker ^ side
        for row in range(min(window.rows, world.size[seat] - above)):
            trial.cards[seat, place(trial, seat, above + row)] = (
                window.cards[side, row, lane] & RANK
            )
    play_cards(trial, setup, taker, above + window.horizon[lane])
    if trial.status == DRAW:
        return CERTAIN_LOSS // 2
    if trial.status == WIN:
        return CERTAIN_LOSS * (trial.taker != taker)
    return risk(stakes, deck_strength(trial, taker, stakes.strength), trial.size[taker])
