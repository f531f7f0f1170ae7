"""The jobs of --resume, which come from the cards in a folder and from the command line.

A folder may come from anyone, so a Python file is never run merely because a card names it.
"""

import os
import shlex
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from war_gym import cli
from war_gym.players.learned.saving import latest
from war_gym.players.learned.storage import load_card
from war_gym.players.lookup import get_players
from war_gym.training.folders import CHECKPOINT, missing_seeds, seed_folder, started_runs
from war_gym.training.job import Job, checked_opponents
from war_gym.training.options import TrainingOptions
from war_gym.training.scripts import script_name
from war_gym.training.user_code import names_python_file, require_same_code


def resumed_jobs(options_type: type[TrainingOptions], folder: Path, script: str) -> list[Job]:
    """Each run keeps its own options, even a seed of a sweep that was once resumed alone."""
    if not folder.is_dir():
        raise ValueError(f"there is no folder {folder} to resume")
    cards = {run: _resumable_card(run, options_type, script) for run in started_runs(folder)}
    if not cards:
        raise ValueError(f"{folder} holds no run yet; start one there without --resume")
    if folder not in cards:
        first = min(cards.values(), key=lambda card: card["options"]["steps"])
        for seed in missing_seeds(cards.values()):
            cards.setdefault(seed_folder(folder, seed), first | {"seed": seed})
    jobs = []
    for run, card in sorted(cards.items(), key=lambda entry: entry[1]["seed"]):
        options = _given_options(options_type, run, card)
        require_same_code(run, card, options.stored())
        jobs.append(Job(options, checked_opponents(options), card["seed"], run, card["command"]))
    return jobs


def resume_flags(options: TrainingOptions, folder: Path) -> list[str]:
    """The flags that resume `folder`, with all that is not taken from its card."""
    words = ["--out", cli.path_word(folder), "--resume"]
    for field in fields(options):
        value = getattr(options, field.name)
        is_unstored = field.name in options.unstored
        again = value != field.default if is_unstored else names_python_file(value)
        if again and field.name not in ("out", "resume"):
            words += _flag_words(field.name, value)
    return words


def _resumable_card(run: Path, options_type: type[TrainingOptions], script: str) -> dict[str, Any]:
    card = load_card(run)
    if "options" not in card:
        raise ValueError(f"{run} is a stored agent, not a run; resume the run that it came from")
    stored, known = card["options"].keys(), options_type().stored().keys()
    # Accept a renamed copy of the script, or a later version of it that has more options.
    same_script = script_name(card["command"]) == script
    if not (stored == known or (same_script and stored < known)):
        raise ValueError(f"{run} was trained by another script: {card['command']}")
    if card["steps"] and not latest(run, CHECKPOINT).exists():
        raise ValueError(
            f"{run} has no {CHECKPOINT}, so its training cannot continue; it can still be played"
        )
    return card


def _given_options(
    options_type: type[TrainingOptions], folder: Path, card: dict[str, Any]
) -> TrainingOptions:
    """The card's options, updated by the command line. Only --steps and paths may change."""
    stored = options_type.from_card(card).stored()
    # Options that name a Python file start blank, so that the user must give them again.
    blanked = {key: type(value)() for key, value in stored.items() if names_python_file(value)}
    given = cli.parse(options_type, default=options_type(**stored | blanked))
    if missing := [key for key in blanked if not getattr(given, key)]:
        words = shlex.join(word for key in missing for word in _flag_words(key, stored[key]))
        raise ValueError(
            f"{folder} was trained with Python files, which --resume runs only if you name them. "
            f"If you trust them, add {words}"
        )
    if given.seed == card["seed"]:  # --seed may name one seed of a sweep by its own number
        given = replace(given, seed=stored["seed"])
    for key, value in stored.items():
        before, now = _as_tuple(value), _as_tuple(getattr(given, key))
        kept = len(before) == len(now) and all(
            old == new or _has_moved(key, old, new, key in card.get("sources", ()))
            for old, new in zip(before, now, strict=True)
        )
        if key != "steps" and not kept:
            was = f"with {shlex.join(_flag_words(key, value))}"
            if value in (None, ()):
                was = f"without {cli.flag(key)}"
            raise ValueError(f"{folder} was trained {was}; --resume cannot change that")
    for name in given.opponent:
        if not names_python_file(name) and (error := _lookup_error(name)):
            raise ValueError(
                f"{folder} was trained against {' '.join(stored['opponent'])}, but {error}. "
                "If it has moved, add --opponent with its new place"
            )
    return given


def _has_moved(key: str, old: Any, new: Any, is_hashed: bool) -> bool:
    """Whether `new` may stand for the file or the opponent that was at `old`.

    A file whose hash is on the card may be anywhere, since its content is checked instead.
    """
    if not names_python_file(old):
        return key == "opponent" and _lookup_error(old) is not None
    was, now = (os.path.expanduser(str(each)).rpartition(".py") for each in (old, new))
    old_file, new_file = Path(was[0] + ".py"), Path(now[0] + ".py")
    may_be_it = is_hashed or not old_file.exists() or old_file.resolve() == new_file.resolve()
    return was[1:] == now[1:] and may_be_it


def _lookup_error(opponent: str) -> ValueError | None:
    try:
        get_players(opponent)
    except ValueError as error:
        return error
    return None


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def _flag_words(key: str, value: Any) -> list[str]:
    return [cli.flag(key), *map(str, _as_tuple(value))]
