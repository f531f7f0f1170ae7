"""Ask memory for the games of the next group while this one is played.

A big batch outgrows the cache, and memory brings only a few lines at a time. So each loop over a
group asks for a line or two. Nothing here changes a result.
"""

from war_gym.engine.belief.tracking import Belief
from war_gym.engine.compiler.bits import pop_lowest
from war_gym.engine.compiler.columns import WIDTH
from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.compiler.records import CACHE_LINE, Rows, offsets_of
from war_gym.engine.compiler.rows import prefetch, prefetch_soon
from war_gym.engine.course import Slot
from war_gym.engine.game.decks import SMALL_RING
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import SHAPES, State

_AT = offsets_of(State, SHAPES[0])
# Lines of a record in the two-seat shape, by their first bytes.
DECK_0, DECK_1, LOG = _AT["cards"], _AT["cards"] + SMALL_RING, _AT["log"]
_WAR_LINES = CACHE_LINE, _AT["face_up"], _AT["face_up"] + CACHE_LINE
# Of a belief, in two lots: the first line of each ring, and the rest.
_IN_BELIEF = offsets_of(Belief, SHAPES[0])
EARLY_LINES = tuple(range(_IN_BELIEF["cards"], _IN_BELIEF["pot"], SMALL_RING))
_SECOND_LINES = tuple(line + CACHE_LINE for line in EARLY_LINES)
LATE_LINES = (*_SECOND_LINES, 0, _IN_BELIEF["pot"], _IN_BELIEF["muddled"])
_VIEWED_LINES = (*EARLY_LINES, *_SECOND_LINES, 0)


@inlined
def fetch_next(games: Rows[State], index: int, line: int) -> None:
    prefetch(games, index + WIDTH, line, line + 1)


@inlined
def fetch_next_belief(beliefs: Rows[Rows[Belief]], index: int, lines: tuple[int, ...]) -> None:
    for line in lines:
        prefetch(beliefs, index + WIDTH, line, line + 1)


@inlined
def bring_belief_near(beliefs: Rows[Rows[Belief]], index: int) -> None:
    """Into the nearest cache, which is too small for a whole group's."""
    for line in _VIEWED_LINES:
        prefetch_soon(beliefs, index, line, line + 1)


@inlined
def fetch_rest_of_decks(games: Rows[State], index: int, setup: Setup) -> None:
    """All but the line DECK_0."""
    fetch_next(games, index, DECK_1)
    if setup.deck_size > CACHE_LINE // 4:  # smaller decks stay in the first line of a tidy ring
        fetch_next(games, index, DECK_0 + CACHE_LINE)
        fetch_next(games, index, DECK_1 + CACHE_LINE)


@compiled
def fetch_for_wars(games: Rows[State], slots: Rows[Slot], setup: Setup, members: int) -> None:
    """For games that leave the loops: what a war needs, and all that they would have fetched."""
    while members:
        member, members = pop_lowest(members)
        for line in _WAR_LINES:
            prefetch_soon(games, member, line, line + 1)
        prefetch_soon(slots, member, 0, 1)
        fetch_next(games, member, DECK_0)
        fetch_rest_of_decks(games, member, setup)
        if setup.logging:
            prefetch_soon(games, member, LOG + CACHE_LINE, LOG + CACHE_LINE + 1)
            fetch_next(games, member, LOG)
