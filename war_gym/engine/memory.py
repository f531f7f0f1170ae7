"""What one seat remembers of the cards. Only what that seat is shown is ever written here.

A shuffled pot is a *run* of joined places: its cards are known, and their order is not. Cards that
have no place at all are counted by rank in `unseen`.
"""

from war_gym.engine.chance import swap
from war_gym.engine.decks import card, place, pot_waiting, seat_after, seat_count
from war_gym.engine.jit import compiled, inlined
from war_gym.engine.state import UNKNOWN, Game, Memory, Setup


@compiled
def clear(memory: Memory, game: Game, setup: Setup) -> None:
    """Know nothing of a new deal but the make-up of the deck."""
    memory.unseen_count = setup.deck_size
    for rank in range(len(memory.unseen)):
        memory.unseen[rank] = setup.copies[rank]
    for seat in range(seat_count(game, setup)):
        for index in range(game.size[seat]):
            memory.cards[seat, index], memory.joined[seat, index] = UNKNOWN, False


@compiled
def watch_fight(memory: Memory, game: Game, setup: Setup, sees_all: bool) -> None:
    """Take in the piles of a waiting pot: the taker sees all, the others what is face up."""
    in_pot = 0
    for turn in range(seat_count(game, setup)):
        seat = seat_after(game, setup, game.taker, turn)
        size, laid = game.size[seat], game.laid[seat]
        for depth in range(size - game.reshuffled[seat], size - 1):
            memory.joined[seat, place(game, seat, depth)] = True
        first = -laid
        while first < 0:
            end = first + 1
            while memory.joined[seat, place(game, seat, end - 1)]:
                end += 1
            muddled = _watch_run(memory, game, seat, first, end, sees_all)
            for depth in range(first, min(end, 0)):
                memory.pot[in_pot] = memory.cards[seat, place(game, seat, depth)]
                memory.muddled[in_pot] = muddled and not _shown(game, seat, depth, sees_all)
                in_pot += 1
            first = end


@inlined
def _watch_run(memory: Memory, game: Game, seat: int, first: int, end: int, sees_all: bool) -> bool:
    """Learn the shown cards of a run. Return whether its face-down cards could be in any order."""
    face_down = 0
    for depth in range(first, min(end, 0)):
        if not _shown(game, seat, depth, sees_all):
            face_down += 1
            continue
        rank, source = card(game, seat, depth), depth
        for other in range(first, end):
            if other >= depth or not _shown(game, seat, other, sees_all):
                believed = memory.cards[seat, place(game, seat, other)] + 0
                if believed in (rank, UNKNOWN):
                    source = other
                if believed == rank:
                    break
        swap(memory.cards[seat], place(game, seat, depth), place(game, seat, source))
        learn(memory, seat, place(game, seat, depth), rank)
    if face_down and end > 0:
        # The run is now part pot and part deck, and nobody saw which cards went where.
        for depth in range(first, end):
            if depth >= 0 or not _shown(game, seat, depth, sees_all):
                index = place(game, seat, depth)
                _forget(memory, memory.cards[seat, index])
                memory.cards[seat, index], memory.joined[seat, index] = UNKNOWN, False
    return face_down > 1


@compiled
def watch_pick_up(memory: Memory, game: Game, shuffled: bool) -> None:
    """Follow the pot, which is about to go under in `game.order` or shuffled."""
    taker = game.taker
    for slot in range(game.pot_size):
        source = slot if shuffled else game.order[slot]
        rank = memory.pot[source]
        if memory.muddled[source] and not shuffled:
            _forget(memory, rank)
            rank = UNKNOWN
        index = place(game, taker, game.size[taker] + slot)
        memory.cards[taker, index] = rank
        memory.joined[taker, index] = shuffled and slot < game.pot_size - 1


@compiled
def see_everything(memory: Memory, game: Game, setup: Setup) -> None:
    """Overwrite a memory with the truth, for the full view."""
    clear(memory, game, setup)
    for seat in range(seat_count(game, setup)):
        for depth in range(game.size[seat]):
            index = place(game, seat, depth)
            memory.cards[seat, index], memory.joined[seat, index] = UNKNOWN, False
            learn(memory, seat, index, card(game, seat, depth))
    for index in range(pot_waiting(game)):
        memory.pot[index] = game.pot[index]
        memory.unseen[game.pot[index]] -= 1
        memory.unseen_count -= 1


@inlined
def learn(memory: Memory, seat: int, index: int, rank: int) -> None:
    if memory.cards[seat, index] == UNKNOWN:
        memory.cards[seat, index] = rank
        memory.unseen[rank] -= 1
        memory.unseen_count -= 1


@inlined
def _forget(memory: Memory, rank: int) -> None:
    if rank != UNKNOWN:
        memory.unseen[rank] += 1
        memory.unseen_count += 1


@inlined
def _shown(game: Game, seat: int, depth: int, sees_all: bool) -> bool:
    return sees_all or game.face_up[seat, game.laid[seat] + depth]
