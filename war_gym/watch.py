"""Save a seeded game as a GIF, with a chart of who holds the cards and the aces."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from PIL import Image

from war_gym import cli
from war_gym.arena.figures import COLOURS, legend
from war_gym.arena.live import LiveGame
from war_gym.arena.matches import Match
from war_gym.engine import Array
from war_gym.files import checked_output, replacing
from war_gym.limits import MAX_FRAMES, MAX_WATCHED_ROUNDS, whole
from war_gym.render.picture import WIDTH, as_image
from war_gym.render.scene import Scene
from war_gym.rules import LOWEST_RANK

CHART_HEIGHT = 200
LAST_FRAME_MS = 3000


@dataclass
class Options(cli.RuleFlags):
    """Save a seeded game as a GIF, with a chart of who holds the cards and the aces.

    Example: war-gym watch --players Champion Random --seed 3 --out game.gif
    """

    players: tuple[str, ...] = ("Champion", "SMF")
    """One player for each seat."""
    seed: int = 0
    """Fixes the deals."""
    game: int = 0
    """Which game of the seed."""
    out: cli.OutputFile = Path("game.gif")
    """The GIF to write."""
    frames: int = 300
    """The most frames; a longer game skips rounds evenly."""
    frame_ms: int = 400
    """How long each frame shows."""


def main() -> None:
    options = cli.parse(Options)
    options.num_players = options.num_players or len(options.players)
    rules, out = options.to_rules(), checked_output(options.out, [".gif"])
    whole("--max-rounds of a GIF", rules.max_rounds, 1, MAX_WATCHED_ROUNDS)
    whole("--frames", options.frames, 2, MAX_FRAMES)
    whole("--frame-ms", options.frame_ms, 20, 60_000)
    match = Match(options.players, rules, options.seed)
    game, scenes = LiveGame(match, options.game, [each.label for each in match.players], None), []
    while game.next_pot():
        scenes.append(game.pick_up())
    scenes.append(game.scene())

    shown = np.unique(np.linspace(0, len(scenes) - 1, options.frames).round().astype(int))
    frames = []
    with cli.progress_bar("Drawing") as show:
        for frame in _frames(scenes, shown):
            frames.append(frame)
            show(len(frames), len(shown))
    durations = [options.frame_ms] * (len(frames) - 1) + [LAST_FRAME_MS]
    with replacing(out) as draft:
        frames[0].save(draft, save_all=True, append_images=frames[1:], duration=durations, loop=0)
    cli.say(f"{scenes[-1].heading}. {scenes[-1].news}. Saved {out}")


def _frames(scenes: list[Scene], shown: Array) -> Iterator[Image.Image]:
    """One palette serves every frame, which keeps the file small and the colours steady."""
    charts, palette = _charts(scenes, [len(scenes) - 1, *shown]), None
    for index, chart in zip([len(scenes) // 2, *shown], charts, strict=True):
        table = as_image(scenes[index])
        frame = Image.new("RGB", (WIDTH, table.height + chart.height))
        frame.paste(table)
        frame.paste(chart, (0, table.height))
        if palette is None:
            palette = frame.quantize(255, Image.Quantize.MAXCOVERAGE)
        else:
            yield frame.quantize(palette=palette, dither=Image.Dither.NONE)


def _charts(scenes: list[Scene], shown: list[int]) -> Iterator[Image.Image]:
    """The chart as it stands at each shown scene."""
    rules, rounds = scenes[0].rules, [scene.round for scene in scenes]
    ace = LOWEST_RANK + rules.ranks - 1
    hands = [[seat.deck + seat.pile for seat in scene.seats] for scene in scenes]
    counts = {
        "Cards held": np.array([[len(hand) for hand in table] for table in hands]),
        "Aces held": np.array([[hand.count(ace) for hand in table] for table in hands]),
    }
    figure = Figure((WIDTH / 100, CHART_HEIGHT / 100), 100, layout="constrained")
    canvas = FigureCanvasAgg(figure)
    lines: list[tuple[Line2D, Array]] = []
    for axes, (title, held) in zip(figure.subplots(1, 2), counts.items(), strict=True):
        axes.set_prop_cycle(color=COLOURS)
        drawn = axes.plot(rounds, held, drawstyle="steps-post", animated=True)
        lines += zip(drawn, held.T, strict=True)
        axes.set(xlabel="Round", ylabel=title)
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    legend(figure, drawn, [seat.name for seat in scenes[0].seats], "outside right upper")
    canvas.draw()
    empty = canvas.copy_from_bbox(figure.bbox)
    for index in shown:
        canvas.restore_region(empty)
        for line, values in lines:
            line.set_data(rounds[: index + 1], values[: index + 1])
            figure.draw_artist(line)
        yield Image.fromarray(np.array(canvas.buffer_rgba()))


if __name__ == "__main__":
    cli.run(main)
