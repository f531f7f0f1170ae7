"""A view is a list of parts. Its layout, and all that it needs of a batch, follow from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate

import numpy as np

from war_gym.engine.belief.tracking import Belief
from war_gym.engine.compiler.jit import inlined
from war_gym.engine.compiler.records import Array, Rows, dtype_of
from war_gym.engine.compiler.spans import SPAN, span_caller
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import State
from war_gym.engine.game.strength import Strengths, strength_by_rank
from war_gym.engine.observe.parts import PARTS, with_needs
from war_gym.engine.observe.sight import Lens, LensShape, Scratch, Sight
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

    def _reads(self, source: str) -> bool:
        return any(PARTS[key].reads == source for key in with_needs(self.parts))

    @cached_property
    def remembers(self) -> bool:
        """Whether the viewer's seat must keep a belief."""
        return self._reads("belief") and not self.sees_all

    @cached_property
    def needs_log(self) -> bool:
        return self._reads("log")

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


_WRITERS = {key: part.write for key, part in PARTS.items() if part.reads != "search"}
_write_parts = span_caller(_WRITERS)


@lru_cache(maxsize=256)
def make_lens(view: View, rules: Rules, deck: tuple[int, ...]) -> Array:
    """The view as compiled code reads it. Nothing may write to the result."""
    wanted, layout = with_needs(view.parts) & set(_WRITERS), view.layout(rules)
    # Its dtype decides which writers are compiled. All views without a log share one.
    shared = set() if view.needs_log else {key for key in _WRITERS if PARTS[key].reads != "log"}
    spans = np.dtype([(key, SPAN) for key in _WRITERS if key in wanted | shared])
    lenses = np.zeros(1, dtype_of(Lens, LensShape(spans)))
    lens, strength = lenses[0], strength_by_rank(view.strengths, deck)
    for key in wanted:
        span = layout[PARTS[key].name] if key in view.parts else slice(0, 0)
        lens["spans"][key] = True, span.start, span.stop - span.start
    lens["sees_all"], lens["remembers"] = view.sees_all, view.remembers
    lens["strength"], lens["relative_strength"] = strength, strength / strength.max()
    lens["total_strength"] = strength[list(deck)].sum()
    lens["per_strength"] = 1 / lens["total_strength"]
    return lenses


@inlined
def write_view(
    out: Array,
    game: State,
    seat: int,
    beliefs: Rows[Belief],
    setup: Setup,
    lens: Lens,
    scratch: Scratch,
) -> None:
    """All but the parts that read a search, which are left at 0."""
    for index in range(len(out)):
        out[index] = 0
    belief = beliefs[seat] if lens.remembers else scratch.truth
    _write_parts(out, lens.spans, Sight(game, seat, belief, setup, lens, scratch))
