"""Play War in the terminal."""

import sys
from dataclasses import dataclass

import click
import numpy as np

from war_gym import cli
from war_gym.arena.live import LiveGame
from war_gym.arena.matches import Match
from war_gym.engine import ACTIONS, RANDOM, SMF, Batch, strength_by_rank
from war_gym.envs.versions import get_version
from war_gym.players import Counter, Player, get_player
from war_gym.players.counter import STRENGTHS
from war_gym.render.scene import Scene, as_text, card_names, pile_text

KEYS = {str(action): name for action, name in enumerate(ACTIONS)}
WELCOME = """Take a pot, and you choose the order in which it goes under your deck.
Decks show top card first, with every card that you could have remembered.
A ? is one that you cannot know. Cards in brackets were laid face down."""


@dataclass
class Options(cli.RuleFlags):
    """Play War in the terminal.

    Example: war-gym play --opponent RuleOfThumb
    """

    opponent: str = "Champion"
    """The player in all the other seats."""
    seed: int | None = None
    """Fixes the deal; by default a new one."""
    finisher: str = "Counter"
    """Who plays on for you when you press f."""


class QuitError(Exception):
    pass


def main() -> None:
    options = cli.parse(Options)
    rules = options.to_rules()
    seed = int(np.random.default_rng().integers(10**6)) if options.seed is None else options.seed
    Counter().check(rules)
    match = Match([options.finisher, *[options.opponent] * (rules.players - 1)], rules, seed)
    rival = match.players[1].label
    rivals = [rival] if rules.players == 2 else [f"{rival} {at}" for at in range(1, rules.players)]
    print(f"Seed {seed}.\n{WELCOME}", flush=True)
    game = LiveGame(match, 0, ["You", *rivals], viewer=0)
    try:
        _play(game)
    except (QuitError, EOFError):
        print("\nYou left the game.")
    else:
        print(f"\n{as_text(game.scene())}", end="")


def _play(game: LiveGame) -> None:
    finisher = game.players[0]
    while game.next_pot():
        player = _ask(game) if game.taker == 0 else None
        print(_one_line(game.pick_up(player)))
        if player is finisher:
            cli.say(f"{finisher.label} plays on for you.")
            while game.next_pot():
                game.pick_up()


def _ask(game: LiveGame) -> Player:
    print(f"\n{as_text(game.scene())}")
    for action in np.flatnonzero(game.batch.action_masks(game.batch.everyone, False)):
        print(f"  [{action}] {ACTIONS[action]:6}  {_order_text(game.batch, int(action))}")
    while True:
        print("Press a number, h for a hint, f to have the game finished, or q to quit.")
        key = _read_key()
        if key in KEYS:
            return get_player(KEYS[key])
        if key == "f":
            return game.players[0]
        if key == "q":
            raise QuitError
        if key == "h":
            print(hint(game.batch))


def _read_key() -> str:
    sys.stdout.flush()
    key = " "
    while key.isspace():
        key = click.getchar() if sys.stdin.isatty() else sys.stdin.read(1)
    if not key:
        raise EOFError
    return key.lower()


def hint(batch: Batch) -> str:
    """Counter's choice, what it expects of it, and the cards that the pot looks set to meet."""
    rules = batch.rules
    values = batch.action_values(batch.everyone, Counter().search)[0, SMF:]
    shares = values / strength_by_rank(STRENGTHS, batch.deck)[list(batch.deck)].sum()
    best, worst = int(shares.argmax()), int(shares.argmin())
    if best == worst:
        return "Hint: Counter sees nothing to choose between the orders here."
    memory, game = get_version("War-v0").view("memory"), batch.game(0)
    view, pot = batch.observe(batch.everyone, memory)[0], sum(map(len, map(game.pile, game.seats)))
    levels = view[memory.layout(rules)["meets"]][:pot]
    rivals = [round(level * rules.distinct_ranks) + 1 for level in levels.tolist() if level]
    lines = [
        f"Hint: Counter would press {SMF + best}, for {_order_text(batch, SMF + best)}.",
        f"Once these cards have been played again, it expects you to hold {shares[best]:.1%}",
        f"of the deck's strength, against {shares[worst]:.1%} with {ACTIONS[SMF + worst]}.",
    ]
    if rivals:
        lines.append(f"One guess at the cards that they will meet: {card_names(rivals, rules)}.")
    return "\n".join(lines)


def _order_text(batch: Batch, action: int) -> str:
    return "shuffle" if action == RANDOM else card_names(batch.preview(0, action), batch.rules)


def _one_line(scene: Scene) -> str:
    laid = ", ".join(
        f"{seat.name} {pile_text(seat, scene.rules)}" for seat in scene.seats if seat.pile
    )
    order = f" {card_names(scene.chosen, scene.rules)}" if any(scene.chosen) else ""
    return f"Round {scene.round}: {laid}. {scene.chosen_caption}{order}."


if __name__ == "__main__":
    cli.run(main)
