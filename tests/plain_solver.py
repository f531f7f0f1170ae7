"""Exact play in plain Python, on the referee's rules and sharing no code with the solver.

It takes nothing for granted about beliefs: a state is the list of all the true games that have
looked the same to seat 0.
"""

from collections import defaultdict
from itertools import chain, permutations

from referee import ORDERED, Table, arrange


def deals(rules):
    """Equally likely hands, one for each order of the deck's ranks."""
    hand = rules.cards // 2
    return [(deck[:hand], deck[hand : 2 * hand]) for deck in sorted(set(permutations(rules.deck)))]


def options(piles, how):
    if how in ("any", "Random"):
        return sorted(set(permutations(chain(*piles))))
    return [tuple(arrange(name, piles)) for name in (ORDERED if how == "paper" else [how])]


def mean(values):
    return sum(values) / len(values)


def branches(games, rules, opponent, orders):
    """For each thing that seat 0 may see next: its chance, who picks, and from what."""
    alike = defaultdict(list)
    for decks in games:
        table = Table(decks, rules)
        taker = table.fight()
        shown = tuple(
            tuple(
                card if taker == 0 or (seat, at) in table.face_up else None
                for at, card in enumerate(pile)
            )
            for seat, pile in enumerate(table.piles)
        )
        alike[taker, shown].append(table)
    for (taker, _), tables in alike.items():
        chance = len(tables) / len(games)
        if taker is None or not tables[0].decks[1 - taker]:
            yield chance, max, ["won" if taker == 0 else "not won"]
            continue
        how = orders if taker == 0 or opponent == "optimal" else opponent
        by_game = [
            [
                tuple((*deck, *order * (seat == taker)) for seat, deck in enumerate(table.decks))
                for order in options(table.pot(taker), how)
            ]
            for table in tables
        ]
        pick = max if taker == 0 else mean if opponent == "Random" else min
        yield chance, pick, list({tuple(sorted(after)) for after in zip(*by_game, strict=True)})


def win_rate(rules, opponent, sees, orders):
    starts = [(deal,) for deal in deals(rules)] if sees == "full" else [tuple(deals(rules))]
    graph, waiting = {"won": None, "not won": None}, list(starts)
    while waiting:
        if (state := waiting.pop()) not in graph:
            graph[state] = list(branches(state, rules, opponent, orders))
            waiting += [after for _, _, afters in graph[state] for after in afters]
    number = {state: at for at, state in enumerate(graph)}
    rows = [
        (number[state], [(p, pick, [number[each] for each in afters]) for p, pick, afters in row])
        for state, row in graph.items()
        if row
    ]
    values, before = [1] + [0] * (len(graph) - 1), 0
    while sum(values) > before + 1e-11:
        before = sum(values)
        for at, row in reversed(rows):
            values[at] = sum(p * pick([values[to] for to in afters]) for p, pick, afters in row)
    return mean([values[number[start]] for start in starts])
