"""A view is a list of parts. Its layout, and all that it needs of a batch, follow from them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate

import numpy as np

from war_gym.engine.compiler.bits import pop_lowest
from war_gym.engine.compiler.columns import WIDTH
from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.compiler.lanes import LANES
from war_gym.engine.compiler.records import Array, dtype_of
from war_gym.engine.compiler.rows import clear_floats, prefetch
from war_gym.engine.compiler.spans import SPAN, span_caller
from war_gym.engine.fetching import LATE_LINES, fetch_next_belief
from war_gym.engine.game.laps import finish_laps
from war_gym.engine.game.log import has_last_pot
from war_gym.engine.game.state import WAITING
from war_gym.engine.game.strength import Strengths, strength_by_rank
from war_gym.engine.observe.parts import PARTS, Part, with_needs
from war_gym.engine.observe.sight import Group, Lens, LensShape, Sight, belief_of, game_of
from war_gym.engine.search.settings import Search
from war_gym.limits import one_of
from war_gym.rules import Rules


@dataclass(frozen=True)
class View:
    name: str
    parts: tuple[str, ...]  # keys of PARTS
    strengths: Strengths
    sees_all: bool = False  # the truth stands in for the viewer's belief
    search: Search | None = None  # for the parts that read one
    half_regret: float = 0  # the loss of strength that shows as a regret of one half

    @cached_property
    def remembers(self) -> bool:
        """Whether the viewer's seat must keep a belief."""
        return "belief" in _sources(self.parts) and not self.sees_all

    @cached_property
    def needs_log(self) -> bool:
        return "log" in _sources(self.parts)

    def layout(self, rules: Rules) -> dict[str, slice]:
        """Where each part lies."""
        sizes = {PARTS[key].name: PARTS[key].size(rules) for key in self.parts}
        ends = accumulate(sizes.values())
        return {name: slice(end - sizes[name], end) for name, end in zip(sizes, ends, strict=True)}

    def size(self, rules: Rules) -> int:
        return sum(PARTS[key].size(rules) for key in self.parts)

    def columns(self, rules: Rules, names: Sequence[str]) -> list[int]:
        """The places of the named parts. To name none is to name them all."""
        known, what = self.layout(rules), f"part of the {self.name} view"
        chosen = [known[one_of(what, name, known)] for name in names or known]
        return [place for span in chosen for place in range(span.start, span.stop)]

    def searched_parts(self, rules: Rules, values: Array) -> Iterator[tuple[slice, Array]]:
        for part in (PARTS[key] for key in self.parts if PARTS[key].reads == "search"):
            yield self.layout(rules)[part.name], part.write(values, self)


Stage = Fetch = Callable[[Array, Group, int], None]
_WRITERS = {key: part.write for key, part in PARTS.items() if part.reads != "search"}


def _stage(is_called: Callable[[Part], bool], plain: bool, fetch: Fetch) -> Stage:
    """A loop that has these writers work on each of a set of members."""
    call = span_caller({key: write for key, write in _WRITERS.items() if is_called(PARTS[key])})

    @compiled
    def write_each(views: Array, group: Group, members: int) -> None:
        setup, lens = group.tables.setups[0], group.lens
        while members:
            member, members = pop_lowest(members)
            fetch(views, group, member)
            game, belief = game_of(group, member), belief_of(group, member)
            sight = Sight(game, group.seat, belief, setup, lens, group.scratch, member, plain)
            call(views[member], lens.spans, sight)

    return write_each


def _sources(keys: Iterable[str]) -> set[str]:
    return {"table", *(PARTS[key].reads for key in with_needs(keys))}


@lru_cache(maxsize=256)
def make_lens(view: View, rules: Rules, deck: tuple[int, ...]) -> Array:
    """The view as compiled code reads it. Nothing may write to the result."""
    wanted, layout = with_needs(view.parts) & set(_WRITERS), view.layout(rules)
    sources = _sources(wanted)
    spans = np.dtype([(key, SPAN) for key in _WRITERS if key in wanted])  # only these are compiled
    lenses = np.zeros(
        1, dtype_of(Lens, LensShape(spans, int("belief" in sources), int("log" in sources)))
    )
    lens, strength = lenses[0], strength_by_rank(view.strengths, deck)
    for key in wanted:
        span = layout[PARTS[key].name] if key in view.parts else slice(0, 0)
        lens["spans"][key] = span.start, span.stop - span.start
    lens["sees_all"], lens["remembers"] = view.sees_all, view.remembers
    lens["strength"], lens["relative_strength"] = strength, strength / strength.max()
    lens["strength_bytes"] = np.divmod(strength[:LANES], 256)[::-1]
    lens["fits_bytes"] = max(deck) < LANES and 0 <= strength.min() <= strength.max() < 256**2
    lens["total_strength"] = strength[list(deck)].sum()
    lens["per_strength"] = 1 / lens["total_strength"]
    return lenses


@inlined
def write_views(views: Array, group: Group) -> None:
    """A row for each member. The parts that read a search are left as zeros."""
    scratch, group.scratch.guessed = group.scratch, 0
    pairs, logged, logged_pairs = _sort_out(group)
    if len(scratch.worlds[0].top) == 2:
        _write_pairs(views, group, pairs)
    _write_any(views, group, group.members & ~pairs)
    if len(group.lens.logs_read):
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
        if len(group.lens.logs_read):
            logged |= has_last_pot(game) << member
            logged_pairs |= (game.log.size == 2) << member
    return pairs, logged, logged & logged_pairs


@inlined
def _begin_view(views: Array, group: Group, member: int) -> None:
    prefetch(views, member + WIDTH, 0, views.strides[0])
    prefetch(group.tables.games, group.indexes[member] + 2 * WIDTH, 0, 1)
    clear_floats(views[member])


@inlined
def _fetch_belief(_: Array, group: Group, member: int) -> None:
    if group.lens.remembers:
        fetch_next_belief(group.tables.beliefs, group.indexes[member], LATE_LINES)


@inlined
def _fetch_nothing(_: Array, group: Group, member: int) -> None:
    pass


_write_pairs, _write_any = (
    _stage(lambda part: part.reads != "log" and not part.is_late, plain, _begin_view)
    for plain in (True, False)
)
_write_logged_pairs, _write_any_logged = (
    _stage(lambda part: part.reads == "log", plain, _fetch_nothing) for plain in (True, False)
)
_read_worlds = _stage(lambda part: part.is_late and part.reads == "belief", False, _fetch_nothing)
_write_late = _stage(lambda part: part.is_late and part.reads != "belief", False, _fetch_belief)
