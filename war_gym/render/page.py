"""The web page. Its scripts only draw: every card, verdict and sentence comes from Python."""

import json
from functools import cache
from html import escape
from importlib.resources import files
from string import Template
from typing import Any, Literal

from war_gym.render import words
from war_gym.render.scene import Scene, Seat, names_of
from war_gym.render.text import SHUFFLED, card_names, pile_text
from war_gym.rules import Rules

Json = dict[str, Any]

NOTEBOOK_HEIGHT = 900


def as_page(kind: Literal["replay", "play"], scene: Scene, content: Json) -> str:
    """One file that needs no other. Of `scene` it takes the rules and the names."""
    names = [seat.name for seat in scene.seats]
    setup = {
        "names": names,
        "titles": [words.ORDERINGS.get(words.built_in(name), "") for name in names],
        "players": [*filter(None, dict.fromkeys(map(words.about_player, names)))],
        "rules": words.about_rules(scene.rules),
        "orderings": words.ORDERINGS,
        "orderingsKey": words.ORDERINGS_KEY,
        "setAside": scene.rules.winnings != "bottom",
    }
    # Without a "<", no name can close the script that holds it.
    data = json.dumps(setup | content, separators=(",", ":")).replace("<", "\\u003c")
    return Template(_file("page.html")).substitute(
        title=escape(" v ".join(names)),
        style=_file("page.css"),
        controls=_file(f"{kind}.html"),
        data=data,
        script=_file("table.js") + _file(f"{kind}.js"),
    )


def in_notebook(page: str) -> str:
    """A frame keeps the page's styles and keys apart from the notebook's."""
    return (
        f'<iframe title="A game of War" sandbox="allow-scripts" srcdoc="{escape(page)}" '
        f'style="width:100%;height:{NOTEBOOK_HEIGHT}px;border:0"></iframe>'
    )


def happening(scene: Scene) -> Json:
    """What everyone at the table sees."""
    return {
        "round": scene.round,
        "news": scene.news,
        "detail": _detail(scene),
        "war": words.war_title(scene.ties),
        "taker": scene.taker,
        "cards": [seat.cards for seat in scene.seats],
    }


def sight(scene: Scene) -> Json:
    """What the scene's viewer sees. The cards are written as in the terminal."""
    return {
        "piles": [pile_text(seat, scene.rules) for seat in scene.seats],
        "decks": [_deck(seat, scene.rules) for seat in scene.seats],
        "order": card_names(scene.chosen, scene.rules),
    }


def _deck(seat: Seat, rules: Rules) -> str:
    return " ".join(SHUFFLED.join(names_of(group, rules)) for group in seat.groups)


def _detail(scene: Scene) -> str:
    if scene.taker is None:
        return f"After {words.counted(scene.round, 'round')} and {words.counted(scene.wars, 'war')}"
    taker, size = scene.seats[scene.taker], words.counted(len(scene.landing), "card")
    beaten = [
        seat.turned_up[-1]
        for seat in scene.seats
        if seat is not taker and len(seat.turned_up) == len(taker.turned_up) > 0
    ]
    if not beaten or max(beaten) >= taker.turned_up[-1]:
        return f"A tie, and nobody else has the cards to fight on: {size}"
    winner, *losers = names_of([taker.turned_up[-1], *beaten], scene.rules)
    outcome = f"{winner} beats {words.listed(losers)}"
    return f"A tie, then {outcome}, for {size}" if scene.ties else outcome


@cache
def _file(name: str) -> str:
    return (files("war_gym.render") / "web" / name).read_text(encoding="utf-8")
