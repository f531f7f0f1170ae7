"""What one seat remembers of the cards. Only what that seat is shown is ever written here.

A shuffled pot is a *run* of joined places: its cards are known, and their order is not. Cards that
have no place at all are counted by rank in `unseen`.
"""

from war_gym.engine.compiler import compiled, inlined
from war_gym.engine.compiler.rings import reverse, swap
from war_gym.engine.game.decks import card, place, pot_waiting, seat_after, seat_count
from war_gym.engine.game.state import REVERSED_PILE, SHUFFLED_PILE, UNKNOWN, WAITING, Setup, State
from war_gym.engine.tables import Belief


@compiled
def clear_belief(belief: Belief, game: State, setup: Setup) -> None:
    """Know nothing of a new deal but the make-up of the deck."""
    belief.unseen_count = setup.deck_size
    for rank in range(len(belief.unseen)):
        belief.unseen[rank] = setup.copies[rank]
    for seat in range(seat_count(game, setup)):
        for index in range(game.size[seat]):
            belief.cards[seat, index], belief.joined[seat, index] = UNKNOWN, False


@compiled
def watch_fight(belief: Belief, game: State, setup: Setup, sees_all: bool) -> None:
    """Take in a round that has been fought: the taker sees all, the others what is face up."""
    for seat in range(seat_count(game, setup) if setup.winnings == REVERSED_PILE else 0):
        count = game.turned_over[seat] + 0
        first = place(game, seat, game.size[seat] - count)
        reverse(belief.cards[seat], first, count)
        reverse(belief.joined[seat], first, max(count - 1, 0))
    in_pot = 0
    for turn in range(seat_count(game, setup) if game.status == WAITING else 0):
        seat = seat_after(game, setup, game.taker, turn)
        if setup.winnings == SHUFFLED_PILE:
            for depth in range(game.size[seat] - game.turned_over[seat], game.size[seat] - 1):
                belief.joined[seat, place(game, seat, depth)] = True
        _watch_pile(belief, game, seat, in_pot, sees_all)
        in_pot += game.laid[seat]


@inlined
def _watch_pile(belief: Belief, game: State, seat: int, in_pot: int, sees_all: bool) -> None:
    first = -game.laid[seat]
    while first < 0:
        index = place(game, seat, first)
        if not belief.joined[seat, index]:  # most runs are a single card
            if belief.cards[seat, index] == UNKNOWN and _shown(game, seat, first, sees_all):
                learn(belief, seat, index, game.cards[seat, index])
            belief.pot[in_pot], belief.unsure[in_pot] = belief.cards[seat, index], False
            first, in_pot = first + 1, in_pot + 1
            continue
        end = first + 1
        while belief.joined[seat, place(game, seat, end - 1)]:
            end += 1
        unsure = _watch_run(belief, game, seat, first, end, sees_all)
        for depth in range(first, min(end, 0)):
            belief.pot[in_pot] = belief.cards[seat, place(game, seat, depth)]
            belief.unsure[in_pot] = unsure and not _shown(game, seat, depth, sees_all)
            in_pot += 1
        first = end


@inlined
def _watch_run(
    belief: Belief, game: State, seat: int, first: int, end: int, sees_all: bool
) -> bool:
    """Learn the shown cards of a run. Return whether its face-down cards could be in any order."""
    face_down = 0
    for depth in range(first, min(end, 0)):
        if not _shown(game, seat, depth, sees_all):
            face_down += 1
            continue
        rank, source = card(game, seat, depth), depth
        for other in range(first, end):
            if other >= depth or not _shown(game, seat, other, sees_all):
                believed = belief.cards[seat, place(game, seat, other)] + 0
                if (believed == rank) | (believed == UNKNOWN):
                    source = other
                if believed == rank:
                    break
        swap(belief.cards[seat], place(game, seat, depth), place(game, seat, source))
        learn(belief, seat, place(game, seat, depth), rank)
    if face_down and end > 0:
        # The run is now part pot and part deck, and nobody saw which cards went where.
        for depth in range(first, end):
            if depth >= 0 or not _shown(game, seat, depth, sees_all):
                index = place(game, seat, depth)
                _forget(belief, belief.cards[seat, index])
                belief.cards[seat, index], belief.joined[seat, index] = UNKNOWN, False
    return face_down > 1


@compiled
def watch_pick_up(belief: Belief, game: State, shuffled: bool) -> None:
    """Follow the pot, which is about to go under in `game.order` or shuffled."""
    taker = game.taker
    for slot in range(game.pot_size):
        source = slot if shuffled else game.order[slot]
        rank = belief.pot[source]
        if belief.unsure[source] and not shuffled:
            _forget(belief, rank)
            rank = UNKNOWN
        index = place(game, taker, game.size[taker] + slot)
        belief.cards[taker, index] = rank
        belief.joined[taker, index] = shuffled and slot < game.pot_size - 1


@compiled
def see_everything(belief: Belief, game: State, setup: Setup) -> None:
    """Overwrite a belief with the truth, for the full view."""
    clear_belief(belief, game, setup)
    for seat in range(seat_count(game, setup)):
        for depth in range(game.size[seat]):
            index = place(game, seat, depth)
            belief.cards[seat, index], belief.joined[seat, index] = UNKNOWN, False
            learn(belief, seat, index, card(game, seat, depth))
    for index in range(pot_waiting(game)):
        belief.pot[index] = game.pot[index]
        belief.unseen[game.pot[index]] -= 1
        belief.unseen_count -= 1


@inlined
def learn(belief: Belief, seat: int, index: int, rank: int) -> None:
    if belief.cards[seat, index] == UNKNOWN:
        belief.cards[seat, index] = rank
        belief.unseen[rank] -= 1
        belief.unseen_count -= 1


@inlined
def _forget(belief: Belief, rank: int) -> None:
    if rank != UNKNOWN:
        belief.unseen[rank] += 1
        belief.unseen_count += 1


@inlined
def _shown(game: State, seat: int, depth: int, sees_all: bool) -> bool:
    return sees_all or game.face_up[seat, game.laid[seat] + depth]
