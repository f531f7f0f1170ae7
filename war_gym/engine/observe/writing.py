"""Write the views of a group of games, with a short loop for each kind of work."""

from collections.abc import Callable

from war_gym.engine.compiler.bits import pop_lowest
from war_gym.engine.compiler.columns import WIDTH
from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.compiler.records import Array
from war_gym.engine.compiler.rows import clear_floats, prefetch
from war_gym.engine.compiler.spans import span_caller
from war_gym.engine.fetching import LATE_LINES, bring_belief_near, fetch_next_belief
from war_gym.engine.game.laps import finish_laps
from war_gym.engine.game.log import has_last_pot
from war_gym.engine.game.state import WAITING
from war_gym.engine.observe.parts import PARTS, Part
from war_gym.engine.observe.sight import Group, Sight, belief_of, game_of
from war_gym.engine.observe.views import WRITERS

Step = Callable[[Array, Group, int], None]


@inlined
def write_views(views: Array, group: Group) -> None:
    """A row for each member. The parts that read a search are left as zeros."""
    scratch, group.scratch.guessed = group.scratch, 0
    pairs, logged, logged_pairs = _sort_out(group)
    if len(scratch.worlds[0].top) == 2:
        _write_pairs(views, group, pairs)
    _write_any(views, group, group.members & ~pairs)
    if len(group.lens.logs_read):
        if len(scratch.worlds[0].top) == 2:
            _write_logged_pairs(views, group, logged_pairs)
        _write_any_logged(views, group, logged & ~logged_pairs)
    if len(group.lens.beliefs_read):
        finish_laps(scratch.blocks, scratch.worlds, group.tables.setups[0], scratch.guessed)
        _read_worlds(views, group, group.members)
        _write_late(views, group, group.members)


@inlined
def _sort_out(group: Group) -> tuple[int, int, int]:
    """The members with a pair on the table, with a last pot in the log, and with a pair there."""
    pairs = logged = logged_pairs = group.plain
    members = group.members & ~group.plain
    while members:
        member, members = pop_lowest(members)
        game = game_of(group, member)
        if len(game.top) == 2:
            pairs |= ((game.status == WAITING) & (game.pot_size == 2)) << member
            logged_pairs |= (len(group.lens.logs_read) > 0 and game.log.size == 2) << member
        if len(group.lens.logs_read):
            logged |= has_last_pot(game) << member
    return pairs, logged, logged & logged_pairs


@inlined
def _begin_view(views: Array, group: Group, member: int) -> None:
    """See `fetching`. A game's head is wanted first of all, so it is asked for a group earlier."""
    prefetch(views, member + WIDTH, 0, views.strides[0])
    prefetch(group.tables.games, group.indexes[member] + 2 * WIDTH, 0, 1)
    clear_floats(views[member])
    if group.lens.remembers:
        bring_belief_near(group.tables.beliefs, group.indexes[member] + 1)


@inlined
def _fetch_belief(_: Array, group: Group, member: int) -> None:
    if group.lens.remembers:
        fetch_next_belief(group.tables.beliefs, group.indexes[member], LATE_LINES)


@inlined
def _do_nothing(_: Array, group: Group, member: int) -> None:
    pass


def _stage(is_called: Callable[[Part], bool], plain: bool, prepare: Step) -> Step:
    """A loop that has these writers work on each of a set of members."""
    call = span_caller({key: write for key, write in WRITERS.items() if is_called(PARTS[key])})

    @compiled
    def write_each(views: Array, group: Group, members: int) -> None:
        setup, lens = group.tables.setups[0], group.lens
        while members:
            member, members = pop_lowest(members)
            prepare(views, group, member)
            game, belief = game_of(group, member), belief_of(group, member)
            sight = Sight(game, group.seat, belief, setup, lens, group.scratch, member, plain)
            call(views[member], lens.spans, sight)

    return write_each


def _is_early(part: Part) -> bool:
    return part.reads != "log" and not part.is_late


def _is_logged(part: Part) -> bool:
    return part.reads == "log"


_write_pairs = _stage(_is_early, True, _begin_view)
_write_any = _stage(_is_early, False, _begin_view)
_write_logged_pairs = _stage(_is_logged, True, _do_nothing)
_write_any_logged = _stage(_is_logged, False, _do_nothing)
_read_worlds = _stage(lambda part: part.is_late and part.reads == "belief", False, _do_nothing)
_write_late = _stage(lambda part: part.is_late and part.reads != "belief", False, _fetch_belief)
