"""A view is a list of parts. Its layout, and all that it needs of a batch, follow from them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate

import numpy as np

from war_gym.engine.belief.tracking import Belief
from war_gym.engine.compiler.jit import inlined
from war_gym.engine.compiler.lanes import LANES, prefetch
from war_gym.engine.compiler.records import Array, dtype_of
from war_gym.engine.compiler.spans import SPAN, span_caller
from war_gym.engine.game.state import SHAPES
from war_gym.engine.game.strength import Strengths, strength_by_rank
from war_gym.engine.observe.parts import PARTS, with_needs
from war_gym.engine.observe.sight import Group, Lens, LensShape, Sight, belief_of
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


_BELIEF_BYTES = dtype_of(Belief, SHAPES[0]).itemsize
_WRITERS = {key: part.write for key, part in PARTS.items() if part.reads != "search"}
_prepare = span_caller({key: write for key, write in _WRITERS.items() if PARTS[key].prepares})
_write_parts = span_caller({key: each for key, each in _WRITERS.items() if not PARTS[key].prepares})


def _sources(keys: Iterable[str]) -> set[str]:
    return {"table", *(PARTS[key].reads for key in with_needs(keys))}


@lru_cache(maxsize=256)
def make_lens(view: View, rules: Rules, deck: tuple[int, ...]) -> Array:
    """The view as compiled code reads it. Nothing may write to the result."""
    wanted, layout = with_needs(view.parts) & set(_WRITERS), view.layout(rules)
    # Its dtype decides which writers are compiled. Views that read the same things share one.
    sources = _sources(wanted)
    shared = set() if view.needs_log else {key for key in _WRITERS if _sources([key]) <= sources}
    spans = np.dtype([(key, SPAN) for key in _WRITERS if key in wanted | shared])
    lenses = np.zeros(1, dtype_of(Lens, LensShape(spans)))
    lens, strength = lenses[0], strength_by_rank(view.strengths, deck)
    for key in wanted:
        span = layout[PARTS[key].name] if key in view.parts else slice(0, 0)
        lens["spans"][key] = True, span.start, span.stop - span.start
    lens["sees_all"], lens["remembers"] = view.sees_all, view.remembers
    lens["strength"], lens["relative_strength"] = strength, strength / strength.max()
    lens["strength_bytes"] = np.divmod(strength[:LANES], 256)[::-1]
    lens["fits_bytes"] = max(deck) < LANES and 0 <= strength.min() <= strength.max() < 256**2
    lens["total_strength"] = strength[list(deck)].sum()
    lens["per_strength"] = 1 / lens["total_strength"]
    return lenses


@inlined
def write_views(views: Array, group: Group) -> None:
    """Into rows of zeros. The parts that read a search are left so."""
    _prepare(views[0], group.lens.spans, group)
    for member in range(group.plain):
        _write_view(views, group, member, True)
    for member in range(group.plain, group.size):
        _write_view(views, group, member, False)


@inlined
def _write_view(views: Array, group: Group, member: int, plain: bool) -> None:
    tables, lens, scratch = group.tables, group.lens, group.scratch
    index, belief, notes = scratch.games[member], belief_of(group, member), scratch.notes[member]
    if lens.remembers:  # for the next group: here there is work enough between two requests
        prefetch(tables.beliefs, index + len(scratch.games), 0, _BELIEF_BYTES)
    sight = Sight(tables.games[index], group.seat, belief, tables.setups[0], lens, notes, plain)
    _write_parts(views[scratch.rows[member]], lens.spans, sight)
