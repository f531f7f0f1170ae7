"""What the paper left open: more players, how people really pick up, and the luck of the deal."""

from collections import Counter
from itertools import combinations

from war_gym.arena.comparison import Evaluation
from war_gym.arena.estimate import Estimate
from war_gym.arena.evaluation import compare
from war_gym.arena.statistics import rate_of
from war_gym.engine import ACTIONS
from war_gym.reports import figures
from war_gym.reports.tables import write_csv
from war_gym.reproduction.study import Study
from war_gym.rules import Rules

TABLE_SHARE = 20  # games with more players are slower, so their pairings get a twentieth as many
ACE = 14


def more_players(study: Study) -> None:
    for players in (3, 4):
        games, rules = max(1, study.games // TABLE_SHARE), Rules(players=players)
        result = compare("all", "all", games, rules, study.seed, study.workers)
        write_csv(study.folder / f"players-{players}.csv", result.rows())
        figure = result.plot()
        figure.axes[0].set_xlabel(f"Strategy of the other {players - 1} players, hardest first")
        figures.save(figure, study.folder / f"players-{players}.png")
        for what, rate in (("Score", result.mean_score), ("Wins", result.mean_win_rate)):
            _note_ends(
                study, f"{what} with {players} players", {name: rate(name) for name in ACTIONS}
            )


def casual(study: Study) -> None:
    result = compare("all", "Casual", study.games, "paper", study.seed, study.workers)
    write_csv(study.folder / "casual.csv", result.rows())
    rates = {name: result.mean_win_rate(name) for name in ACTIONS}
    rates = dict(sorted(rates.items(), key=lambda entry: entry[1], reverse=True))
    _note_ends(study, "Wins v Casual", rates)
    figure = figures.new_figure(6.4, 3.8)
    axes = figure.subplots()
    figures.rate_bars(axes, rates)
    axes.axvline(50, color="grey", linestyle=":", zorder=0)
    axes.set(title=f"Against Casual, {study.games:,} games each", xlim=(0, 65))
    figures.save(figure, study.folder / "casual.png")


def aces(study: Study) -> None:
    dealt = (study.hands(study.games)[:, 0] == ACE).sum(axis=1)
    figure, rows = figures.new_figure(9, 3.2), []
    for axes, strategy in zip(figure.subplots(1, 2), ("Random", "SMF"), strict=True):
        won = study.play(strategy, strategy).winner == 0
        rates, bars = {}, {}
        for count, games in sorted(Counter(dealt.tolist()).items()):
            rate = rate_of(won[dealt == count])
            rates[str(count)], bars[f"{count} ({games:,})"] = rate, rate
            rows.append({"strategy": strategy, "aces": count, "games": games, "win_rate": rate})
        _note_ends(study, f"Wins by aces dealt, both {strategy}", rates)
        figures.rate_bars(axes, bars)
        axes.set(title=f"Both players pick up by {strategy}", ylabel="Aces dealt (games)")
    write_csv(study.folder / "aces.csv", rows)
    figures.save(figure, study.folder / "aces.png")


def control(study: Study) -> None:
    """A shuffled side pile undoes every order, so about 5% of the intervals should miss 50%."""
    games, rules = max(1, study.games // TABLE_SHARE), Rules(winnings="shuffled_pile")
    # Each pairing has a seed of its own, so that the intervals are independent.
    pairings = [
        compare(player, opponent, games, rules, study.seed + index, study.workers).pairings[0]
        for index, (player, opponent) in enumerate(combinations(ACTIONS, 2))
    ]
    result = Evaluation(study.seed, rules, pairings)
    write_csv(study.folder / "shuffled-pile.csv", result.rows())
    missed = sum(not each.win_rate.low <= 0.5 <= each.win_rate.high for each in pairings)
    study.note("Shuffled pile: intervals that miss 50%", f"{missed} of {len(pairings)}")


def _note_ends(study: Study, what: str, rates: dict[str, Estimate]) -> None:
    for end, pick in (("lowest", min), ("highest", max)):
        name = pick(rates, key=rates.__getitem__)
        study.note_rate(f"{what}, {end}: {name}", rates[name])
