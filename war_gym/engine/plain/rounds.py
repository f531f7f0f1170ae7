"""Play a group's rounds, up to the next pot of each game."""

from war_gym.engine.belief.habits import note_pairs
from war_gym.engine.belief.pairs import (
    watch_pair_wait,
    watch_pairs,
    watch_pairs_go_under,
)
from war_gym.engine.belief.tracking import Belief
from war_gym.engine.compiler.bits import pop_lowest
from war_gym.engine.compiler.columns import from_set, least, read, to_set, write
from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.compiler.lanes import HALF, store
from war_gym.engine.compiler.records import Array, Rows
from war_gym.engine.fetching import (
    EARLY_LINES,
    fetch_next_belief,
    fetch_rest_of_decks,
)
from war_gym.engine.flow import fight_watched
from war_gym.engine.game.decks import rewind, rewind_rings
from war_gym.engine.game.heads import (
    SIZE,
    STATUS,
    STRATEGY,
    Heads,
    among,
    follow_rewinding,
    having,
    pass_rounds,
    untidy,
)
from war_gym.engine.game.pairs import (
    count_lost_pairs,
    lost_pots,
    turned_pairs,
)
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import PLAYING, WAITING, State
from war_gym.engine.game.strategies import (
    HAS_SHORT_CUT,
    LOSER_FIRST,
    PILES_SHUFFLED,
    RANDOM,
)


@inlined
def lay_pairs(
    heads: Heads,
    games: Rows[State],
    beliefs: Rows[Rows[Belief]],
    setup: Setup,
    members: int,
    by_round: bool,
) -> tuple[int, int]:
    """Lay the pair that ends the step, if there is one. Return those games, and the rest that play.

    Unless a step is a round, that pair is seat 0's, and follows any that seat 1 takes.
    """
    members &= having(heads, STATUS, PLAYING)
    follow_rewinding(heads, _tidy(games, beliefs, setup, members & untidy(heads)))
    if by_round:
        write(heads.lost, read(heads.lost) & 0)
        members = _look_at_next(heads, games, setup, members)
        laid = members & to_set(read(heads.card_0) != read(heads.card_1))
    else:
        strategies = read(heads.fields[STRATEGY + 1])
        most = least(least(read(heads.fields[SIZE]), read(heads.fields[SIZE + 1])) - 1, HALF)
        write(heads.most_lost, most & from_set(among(strategies, HAS_SHORT_CUT & ~PILES_SHUFFLED)))
        members = _look_past_losses(heads, games, setup, members)
        laid = members & to_set(read(heads.card_1) < read(heads.card_0))
        losers = members & to_set(read(heads.lost) != 0)
        note_pairs(heads, 1, losers, among(strategies, LOSER_FIRST), to_set(strategies == RANDOM))
    pass_rounds(heads, members, laid)
    return laid, members & ~laid


@compiled
def _look_at_next(heads: Heads, games: Rows[State], setup: Setup, members: int) -> int:
    """Count the round if it is a pair. Return the games that the round limit does not stop."""
    playing = members
    while members:
        member, members = pop_lowest(members)
        game = games[member]
        fetch_rest_of_decks(games, member, setup)
        if game.rounds == setup.max_rounds:
            playing ^= 1 << member
            continue
        card_0, card_1 = game.cards[0, game.top[0]], game.cards[1, game.top[0]]
        heads.card_0[member], heads.card_1[member] = card_0, card_1
        game.rounds += card_0 != card_1
    return playing


@compiled
def _look_past_losses(heads: Heads, games: Rows[State], setup: Setup, members: int) -> int:
    """As `_look_at_next`, but first store the pairs that seat 1 takes in a row."""
    playing = members
    while members:
        member, members = pop_lowest(members)
        game = games[member]
        fetch_rest_of_decks(games, member, setup)
        top, left = game.top[0] + 0, setup.max_rounds - game.rounds
        if left == 0:
            playing ^= 1 << member
            continue
        turned, most = turned_pairs(game, game.strategy[1])
        lost = count_lost_pairs(game, top, min(most, heads.most_lost[member], left - 1))
        card_0, card_1 = game.cards[0, top + lost], game.cards[1, top + lost]
        store(game.cards[1], top + heads.fields[SIZE + 1, member], lost_pots(game, top, turned))
        heads.lost[member], heads.card_0[member], heads.card_1[member] = lost, card_0, card_1
        game.rounds += lost + (card_0 > card_1)
    return playing


@compiled
def _tidy(games: Rows[State], beliefs: Rows[Rows[Belief]], setup: Setup, members: int) -> int:
    left = members
    while left:
        member, left = pop_lowest(left)
        for observer in range(len(beliefs[member])):
            rewind_rings(beliefs[member][observer].cards, games[member], setup)
            rewind_rings(beliefs[member][observer].joined, games[member], setup)
        rewind(games[member], setup)
    return members


@compiled
def watch_rounds(
    games: Rows[State], beliefs: Rows[Rows[Belief]], lost: Array, members: int
) -> None:
    while members:
        member, members = pop_lowest(members)
        game, belief = games[member], beliefs[member][0]
        fetch_next_belief(beliefs, member, EARLY_LINES)
        laid = lost[member] + (game.status == WAITING)
        if laid:
            watch_pairs(belief, game, laid)
            watch_pairs_go_under(belief, game, laid, lost[member], game.strategy[1] == RANDOM)
            watch_pair_wait(belief, game.pot[0], game.pot[1])


@compiled
def fight_each(
    games: Rows[State], beliefs: Rows[Rows[Belief]], setup: Setup, members: int, last_asked: int
) -> int:
    """Play a round of any kind. Return the games whose pots wait for a seat up to `last_asked`."""
    waiting = 0
    while members:
        member, members = pop_lowest(members)
        game = games[member]
        fight_watched(game, beliefs[member], setup)
        waiting |= ((game.status == WAITING) & (game.taker <= last_asked)) << member
    return waiting
