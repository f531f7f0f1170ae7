"""What `tracking` learns from a round of `game.pairs`, restated as a short cut."""

from war_gym.engine.belief.tracking import Belief, learn
from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.compiler.lanes import blend, join, load, nonzero, repeat, store
from war_gym.engine.game.chance import swap
from war_gym.engine.game.decks import place
from war_gym.engine.game.pairs import lost_pots
from war_gym.engine.game.state import UNKNOWN, State

_EVERY_OTHER_BYTE = 0x0001000100010001


@inlined
def watch_pair(belief: Belief, game: State, card_0: int, card_1: int) -> None:
    """Take in the two top cards, which are about to be turned up."""
    _see(belief, 0, place(game, 0, 0), card_0)
    _see(belief, 1, place(game, 1, 0), card_1)


@inlined
def watch_pair_wait(belief: Belief, high: int, low: int) -> None:
    belief.pot[0], belief.pot[1], belief.muddled[0], belief.muddled[1] = high, low, False, False


@inlined
def watch_pairs(belief: Belief, game: State, count: int) -> None:
    """`watch_pair` for the last few rounds of a tidy game, once they are laid."""
    top = game.top[0] - count
    for seat in range(2):
        cards, last = belief.cards[seat], top + count - 1
        joined = nonzero(load(belief.joined[seat], top))
        if (~nonzero(load(cards, top)) | joined & joined << 1) & (2 << count) - 1:
            _see_each(belief, game, seat, count)
        else:  # all are known, and at most shuffled in pairs: one that is cut leaves its other card
            is_cut = joined >> count - 1 & 1
            cards[last + 1] += (cards[last] + 0 - game.cards[seat, last]) * is_cut


@compiled
def _see_each(belief: Belief, game: State, seat: int, count: int) -> None:
    for index in range(game.top[seat] - count, game.top[seat]):
        _see(belief, seat, index, game.cards[seat, index])


@inlined
def _see(belief: Belief, seat: int, top: int, rank: int) -> None:
    """The card at this place of the ring, which is the first of its run, is shown."""
    cards = belief.cards[seat]
    below = (top + 1) & (len(cards) - 1)
    first, second = cards[top] + 0, cards[below] + 0
    turned = (first != rank) & (second == rank) & belief.joined[seat, top]
    if (first == rank) | turned:  # the commonest cases, with no branch on how a pair fell
        cards[top], cards[below] = rank, second + (first - second) * turned
    else:
        _search_run(belief, seat, top, rank)


@compiled
def _search_run(belief: Belief, seat: int, top: int, rank: int) -> None:
    index = source = top
    while True:
        believed = belief.cards[seat, index] + 0
        if (believed == rank) | (believed == UNKNOWN):
            source = index
        if believed == rank or not belief.joined[seat, index]:
            break
        index = (index + 1) & (len(belief.cards[seat]) - 1)
    swap(belief.cards[seat], top, source)
    learn(belief, seat, top, rank)


@inlined
def watch_pairs_go_under(
    belief: Belief, game: State, laid: int, count: int, shuffled: bool
) -> None:
    """Of the last `laid` rounds of a tidy game, seat 1 has taken the first `count`."""
    first, links = game.top[1] + game.size[1] - 2 * count, _EVERY_OTHER_BYTE * shuffled
    pots = lost_pots(game, game.top[0] - laid, 0) if shuffled else load(game.cards[1], first)
    store(belief.cards[1], first, blend(pots, repeat(0), 2 * count))  # the rest are hidden
    store(belief.joined[1], first, join(links, links))


@inlined
def watch_pair_go_under(
    belief: Belief, game: State, taker: int, high: int, low: int, loser_first: int, shuffled: bool
) -> None:
    first, second = place(game, taker, game.size[taker]), place(game, taker, game.size[taker] + 1)
    exchange = (high - low) * loser_first * (not shuffled)
    belief.cards[taker, first], belief.cards[taker, second] = high - exchange, low + exchange
    belief.joined[taker, first], belief.joined[taker, second] = shuffled, False
