"""The probe's results as a figure."""

from collections.abc import Callable, Iterable, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from war_gym.probing.options import deck_rules
from war_gym.probing.results import Result
from war_gym.reports.figures import COLOURS, error_bars, legend, new_figure
from war_gym.reports.grouping import grouped

Styles = dict[str, dict[str, Any]]
COLUMNS, MARKERS = 2, "osD^vP<>X"
NO_MEMORY: dict[str, Any] = {"color": "0.3", "linestyle": ":"}


def probe_figure(results: Sequence[Result]) -> Figure:
    """Accuracy by the deck's size and by the state's size, and then by lag for each test."""
    styles, tests = memory_styles(each.memory for each in results), grouped(results, _test_of)
    rows = 1 + -(-len(tests) // COLUMNS)
    figure = new_figure(9.5, 3 * rows)
    by_deck, by_state, *others = figure.subplots(rows, COLUMNS).flat
    _draw_by_deck(by_deck, results, styles)
    # The state's size is shown for one deck: that with the most memories, and then the largest.
    fullest = max(tests, key=lambda test: (test[0] == test[1], len(tests[test]), test))
    _draw_by_state(by_state, tests[fullest], styles)
    for axes, test in zip(others, sorted(tests), strict=False):
        _draw_by_lag(axes, tests[test], styles)
    for axes in others[len(tests) :]:
        axes.remove()
    for axes in figure.axes:
        axes.set_ylim(0, 102)
        axes.spines[["top", "right"]].set_visible(False)
    figure.supylabel("Top cards named rightly (%)", size=10)
    keys = [by_deck.plot([], **style)[0] for style in styles.values()]
    keys += by_deck.plot([], **NO_MEMORY)
    legend(figure, keys, [*styles, "No memory"], "outside right upper")
    return figure


def memory_styles(names: Iterable[str]) -> Styles:
    """A colour and a marker for each memory."""
    looks = zip(dict.fromkeys(names), cycle((*COLOURS, "0.5")), cycle(MARKERS), strict=False)
    return {name: {"color": colour, "marker": marker} for name, colour, marker in looks}


def _draw_by_deck(axes: Axes, results: Sequence[Result], styles: Styles) -> None:
    """A solid line joins the tests on the training deck, and a dashed one those on other decks."""
    for name, own in grouped(results, lambda each: each.memory).items():
        as_trained = [each for each in own if each.suits == each.test_suits]
        _draw_points(axes, as_trained, _cards, styles[name])
        for alike in grouped(own, lambda each: each.suits).values():
            if any(each.suits != each.test_suits for each in alike):
                dashed = styles[name] | {"linestyle": "--", "fillstyle": "none", "linewidth": 1}
                _draw_points(axes, alike, _cards, dashed)
    nearest = sorted(results, key=lambda each: -abs(each.suits - each.test_suits))
    floors = dict(sorted({_cards(each): 100 * each.no_memory for each in nearest}.items()))
    axes.plot(list(floors), list(floors.values()), marker="_", **NO_MEMORY)
    axes.set_xscale("log")
    axes.set_xticks(list(floors), map(str, floors))
    axes.minorticks_off()
    note = " (dashed: trained on another)" * any(each.suits != each.test_suits for each in results)
    axes.set_xlabel(f"Cards in the deck{note}")


def _draw_by_state(axes: Axes, results: Sequence[Result], styles: Styles) -> None:
    for each in results:
        _draw_points(axes, [each], lambda each: each.state_size, styles[each.memory])
    axes.set_xscale("symlog", linthresh=10)
    axes.set_xlim(-1, 3 * max(10, *(each.state_size for each in results)))
    _finish_test(axes, results[0], "Numbers in the state")


def _draw_by_lag(axes: Axes, results: Sequence[Result], styles: Styles) -> None:
    for each in results:
        percents = 100 * np.array(each.by_lag)
        axes.plot(each.lags, percents, markevery=0.15, markersize=4, **styles[each.memory])
    _finish_test(axes, results[0], "Rounds since the card was last seen")


def _finish_test(axes: Axes, result: Result, label: str) -> None:
    axes.axhline(100 * result.no_memory, **NO_MEMORY)
    trained = f", trained on {deck_rules(result.suits).cards}" * (result.suits != result.test_suits)
    axes.set_title(f"{_cards(result)} cards{trained}", size=10)
    axes.set_xlabel(label)


def _draw_points(
    axes: Axes, results: Sequence[Result], place: Callable[[Result], int], style: dict[str, Any]
) -> None:
    if ordered := sorted(results, key=place):
        value, errors = error_bars(each.estimate for each in ordered)
        axes.errorbar(list(map(place, ordered)), value, errors, **style)


def _cards(result: Result) -> int:
    return deck_rules(result.test_suits).cards


def _test_of(result: Result) -> tuple[int, int]:
    return result.suits, result.test_suits
