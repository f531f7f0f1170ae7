"""What `tracking` learns from a war of two seats, restated as a short cut."""

from war_gym.engine.belief.tracking import Belief, forget, learn, watch_pile
from war_gym.engine.compiler.bits import pop_lowest
from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.compiler.lanes import (
    LANES,
    choose,
    flags,
    load,
    nonzero,
    permute,
    repeat,
    store,
)
from war_gym.engine.compiler.records import Array
from war_gym.engine.game.decks import place, store_around
from war_gym.engine.game.state import UNKNOWN, State


@compiled
def watch_war(belief: Belief, game: State, sees_all: bool) -> None:
    """`watch_fight`, without side piles."""
    for turn in range(2):
        seat, in_pot = game.taker ^ turn, game.laid[game.taker] * turn
        if not _watch_short_pile(belief, game, seat, in_pot, sees_all):
            watch_pile(belief, game, seat, in_pot, sees_all)


@inlined
def _watch_short_pile(belief: Belief, game: State, seat: int, in_pot: int, sees_all: bool) -> bool:
    """Return False, and do nothing, unless its only runs are pairs of known cards."""
    cards, laid = belief.cards[seat], game.laid[seat] + 0
    first = place(game, seat, -laid)
    if (max(laid, in_pot) >= LANES) | (first > len(cards) - LANES):
        return False
    believed, pile = load(cards, first), (1 << laid) - 1
    shown = pile & (nonzero(load(game.face_up[seat], 0)) | pile * sees_all)
    joined, unknown = nonzero(load(belief.joined[seat], first)), ~nonzero(believed)
    links = joined & pile
    paired = links | links << 1
    if joined & links << 1 | paired & unknown | links & ~shown & ~(pile >> 1):
        return False
    # To see one card of a pair is to know the other.
    told = shown | (shown & links) << 1 | shown >> 1 & links
    news = shown & unknown
    while news:
        index, news = pop_lowest(news)
        learn(belief, seat, first + index, game.cards[seat, first + index])
    believed = choose(told, load(game.cards[seat], first), believed)
    store(cards, first, believed)
    store(belief.pot, in_pot, believed)
    store(belief.muddled, in_pot, flags(paired & ~told))
    return True


@inlined
def watch_war_go_under(belief: Belief, game: State, order: Array, shuffled: bool) -> None:
    """`watch_pick_up` for a pot of `game.wars`."""
    pot, ranks = (1 << game.pot_size) - 1, load(belief.pot, 0)
    if not shuffled:
        muddled = nonzero(load(belief.muddled, 0)) & pot
        ranks = permute(choose(muddled, repeat(UNKNOWN), ranks), order)
        while muddled:
            index, muddled = pop_lowest(muddled)
            forget(belief, belief.pot[index])
    bottom = game.top[game.taker] + game.size[game.taker]
    store_around(belief.cards[game.taker], bottom, ranks)
    store_around(belief.joined[game.taker], bottom, flags((pot >> 1) * shuffled))
