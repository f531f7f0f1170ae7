"""The games that the web page can start. It names only built-in players and presets."""

from functools import cache
from typing import Any

from war_gym.arena.matches import Match
from war_gym.limits import check_choice
from war_gym.players import get_player, player_names
from war_gym.render.page import Json
from war_gym.render.words import about_player, about_preset
from war_gym.rules import PRESETS

_built_in = cache(get_player)


def menu(match: Match) -> Json:
    """Choices as (value, title, description). The empty value keeps what `match` has."""
    now = match.players[1].label
    opponents = [("", f"{now}, as now", about_player(now))]
    opponents += [(name, name, about_player(name)) for name in player_names()]
    presets = [("", "The same as now", "")]
    presets += [(name, name, about_preset(rules)) for name, rules in PRESETS.items()]
    able = {
        preset: [name for name, *_ in opponents if _can_play(match, name, preset)]
        for preset, *_ in presets
    }
    return {"opponents": opponents, "presets": presets, "able": able}


def next_match(match: Match, opponent: Any, preset: Any) -> Match:
    """The finisher stays in the first seat, unless it cannot play by the new rules."""
    rival = match.players[1]
    if opponent:
        rival = _built_in(check_choice("opponent", opponent, player_names()))
    rules = PRESETS[check_choice("rules", preset, PRESETS)] if preset else match.rules
    decks = None if preset else match.decks
    try:
        return Match([match.players[0], rival], rules, match.seed, decks)
    except ValueError:
        return Match(["Counter", rival], rules, match.seed, decks)


def _can_play(match: Match, opponent: str, preset: str) -> bool:
    try:
        next_match(match, opponent, preset)
    except ValueError:
        return False
    return True
