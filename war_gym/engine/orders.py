"""The fixed strategies: the orders in which a pot can go under a deck."""

from war_gym.engine.chance import POT, coin, draw, shuffle
from war_gym.engine.decks import seat_after, seat_count
from war_gym.engine.jit import compiled, inlined
from war_gym.engine.state import Array, Game, Setup

ACTIONS = ("Random", "SMF", "SML", "RSMF", "RSML", "IMF", "IML", "RIMF", "RIML")
STRATEGIES = (*ACTIONS, "HighFirst", "LowFirst", "Casual")
RANDOM, SMF, SML, RSMF, RSML, IMF, IML, RIMF, RIML, HIGH_FIRST, LOW_FIRST, CASUAL = range(12)
ASK = 12  # no fixed strategy: the game waits for the caller
ACTION_COUNT = len(ACTIONS)


def _bits(*strategies: int) -> int:
    return sum(1 << strategy for strategy in strategies)


ORDERED = _bits(SMF, SML, RSMF, RSML, IMF, IML, RIMF, RIML)
BY_CHANCE = _bits(RANDOM, CASUAL)
MINE_LAST = _bits(SML, RSML, IML, RIML)
REVERSED = _bits(RSMF, RSML, RIMF, RIML)
INTERLEAVED = _bits(IMF, IML, RIMF, RIML)
# The strategies that put a pot of two under with the loser's card first.
LOSER_FIRST = MINE_LAST ^ REVERSED | _bits(LOW_FIRST)


@compiled
def arrange(game: Game, setup: Setup, strategy: int, order: Array) -> None:
    """Write into `order` the places of the pot in the order that `strategy` puts them under."""
    if ORDERED >> strategy & 1:
        _stack_or_interleave(game, setup, strategy, order)
        return
    for index in range(game.pot_size):
        order[index] = index
    if strategy in (HIGH_FIRST, LOW_FIRST):
        _sort(game, 1 if strategy == LOW_FIRST else -1, order)
    elif game.pot_size == 2:
        order[0] = coin(game.key, game.rounds)
        order[1] = 1 - order[0]
    elif strategy == RANDOM:
        shuffle(order, 0, game.pot_size, draw(game.key, POT, game.rounds))
    else:
        _shuffle_piles(game, setup, order)


@inlined
def _stack_or_interleave(game: Game, setup: Setup, strategy: int, order: Array) -> None:
    size, seats = game.pot_size, seat_count(game, setup)
    mine_last = MINE_LAST >> strategy & 1
    first = game.laid[game.taker] * mine_last  # where in the pot the first pile to go under starts
    slot, step = (size - 1, -1) if REVERSED >> strategy & 1 else (0, 1)
    if not INTERLEAVED >> strategy & 1:
        for index in range(first, first + size):
            order[slot] = index - size * (index >= size)
            slot += step
        return
    depth = 0
    while 0 <= slot < size:
        start = first
        for turn in range(seats):
            pile = game.laid[seat_after(game, setup, game.taker, turn + mine_last)]
            if depth < pile:
                order[slot] = start + depth - size * (start >= size)
                slot += step
            start += pile
        depth += 1


@inlined
def _sort(game: Game, sign: int, order: Array) -> None:
    """An insertion sort, which leaves equal cards in the order of the pot."""
    for index in range(1, game.pot_size):
        slot = index
        while slot and sign * game.pot[order[slot - 1]] > sign * game.pot[index]:
            order[slot] = order[slot - 1]
            slot -= 1
        order[slot] = index


@inlined
def _shuffle_piles(game: Game, setup: Setup, order: Array) -> None:
    seats, turns = seat_count(game, setup), game.spare
    for turn in range(seats):
        turns[turn] = turn
    shuffle(turns, 0, seats, draw(game.key, POT, game.rounds))
    slot = 0
    for turn in turns[:seats]:
        start = 0
        for earlier in range(turn):
            start += game.laid[seat_after(game, setup, game.taker, earlier)]
        for depth in range(game.laid[seat_after(game, setup, game.taker, turn)]):
            order[slot] = start + depth
            slot += 1


@compiled
def matching_actions(game: Game, setup: Setup) -> int:
    """The ordered actions, a bit each, that move the cards exactly as `game.order` does."""
    matches = 0
    for action in range(SMF, ACTION_COUNT):
        arrange(game, setup, action, game.spare)
        same = True
        for index in range(game.pot_size):
            same &= game.spare[index] == game.order[index]
        matches |= same << action
    return matches


@compiled
def first_alike(game: Game, setup: Setup, action: int) -> int:
    """The lowest ordered action that puts the same ranks under in the same order."""
    arrange(game, setup, action, game.order)
    for earlier in range(SMF, action):
        arrange(game, setup, earlier, game.spare)
        same = True
        for index in range(game.pot_size):
            same &= game.pot[game.spare[index]] == game.pot[game.order[index]]
        if same:
            return earlier
    return action
