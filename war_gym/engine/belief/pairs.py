"""What `tracking` learns from a round of `game.pairs`, restated as a short cut."""

from war_gym.engine.belief.tracking import Belief, learn
from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.game.chance import swap
from war_gym.engine.game.decks import place
from war_gym.engine.game.state import UNKNOWN, State


@inlined
def watch_pair(belief: Belief, game: State, card_0: int, card_1: int) -> None:
    """Take in the two top cards, which are about to be turned up."""
    _see_top(belief, game, 0, card_0)
    _see_top(belief, game, 1, card_1)


@inlined
def watch_pair_wait(belief: Belief, high: int, low: int) -> None:
    belief.pot[0], belief.pot[1], belief.muddled[0], belief.muddled[1] = high, low, False, False


@inlined
def _see_top(belief: Belief, game: State, seat: int, rank: int) -> None:
    top, below, cards = place(game, seat, 0), place(game, seat, 1), belief.cards[seat]
    first, second = cards[top] + 0, cards[below] + 0
    turned = (first != rank) & (second == rank) & belief.joined[seat, top]
    if (first == rank) | turned:  # the commonest cases, with no branch on how a pair fell
        cards[top], cards[below] = rank, second + (first - second) * turned
    else:
        _search_run(belief, game, seat, rank)


@compiled
def _search_run(belief: Belief, game: State, seat: int, rank: int) -> None:
    top = source = place(game, seat, 0)
    depth = 0
    while True:
        index = place(game, seat, depth)
        believed = belief.cards[seat, index] + 0
        if (believed == rank) | (believed == UNKNOWN):
            source = index
        if believed == rank or not belief.joined[seat, index]:
            break
        depth += 1
    swap(belief.cards[seat], top, source)
    learn(belief, seat, top, rank)


@inlined
def watch_pair_go_under(
    belief: Belief, game: State, taker: int, high: int, low: int, loser_first: int, shuffled: bool
) -> None:
    first, second = place(game, taker, game.size[taker]), place(game, taker, game.size[taker] + 1)
    exchange = (high - low) * loser_first * (not shuffled)
    belief.cards[taker, first], belief.cards[taker, second] = high - exchange, low + exchange
    belief.joined[taker, first], belief.joined[taker, second] = shuffled, False
