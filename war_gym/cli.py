"""What the commands share: flags for the rules, progress, and ending without a traceback."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import tyro
from rich.console import Console
from rich.progress import Progress, TextColumn

from war_gym.extras import MissingExtraError
from war_gym.rules import PRESETS, Rules, Short, WarAmong, Winnings, as_rules
from war_gym.text import printable

Options = TypeVar("Options")
INTERRUPTED = 130


@dataclass
class RuleFlags:
    rules: str = "paper"
    """A preset: paper, blog, pagat or bataille. The flags below change single fields of it."""
    num_players: int | None = None
    """Players at the table, 2 to 8."""
    ranks: int | None = None
    """Ranks in the deck."""
    suits: int | None = None
    """Cards of each rank."""
    jokers: int | None = None
    """Jokers, which beat every rank."""
    face_down: int | None = None
    """Cards laid face down in a war."""
    short: Short | None = None
    """What happens to a player with too few cards for a war."""
    war_among: WarAmong | None = None
    """Who fights a war."""
    winnings: Winnings | None = None
    """Where a pot goes."""
    max_rounds: int | Literal["none", "None"] | None = None
    """The round limit; none plays to the end or to a cycle."""

    def to_rules(self) -> Rules:
        flags = {**vars(self), "players": self.num_players}
        given = {
            field.name: flags[field.name]
            for field in fields(Rules)
            if flags[field.name] is not None
        }
        if isinstance(self.max_rounds, str):
            given["max_rounds"] = None
        return replace(self.preset(), **given)

    def preset(self) -> Rules:
        """The rules before the flags change them."""
        return as_rules(self.rules)


def rule_flags(rules: Rules) -> list[str]:
    """The fewest flags that give `rules`."""

    def starting_from(preset: str) -> list[str]:
        words = [] if preset == RuleFlags.rules else ["--rules", preset]
        for field, value in vars(rules).items():
            if value != getattr(PRESETS[preset], field):
                words += [flag("num_players" if field == "players" else field), str(value)]
        return words

    return min(map(starting_from, PRESETS), key=len)


# For a command whose --players is not taken by a list of names.
PlayerCount = Annotated[
    int | None, tyro.conf.arg(aliases=["--players"], help="Players at the table, 2 to 8.")
]


def flag(field: str) -> str:
    return "--" + field.replace("_", "-")


def path_word(path: Path) -> str:
    """`path` for a command line, where it must not be taken for a name, a flag or a home folder."""
    bare = len(path.parts) == 1 or str(path).startswith(("-", "~"))
    return os.path.join(os.curdir, path) if bare else str(path)


def parse(options: type[Options], default: Any = tyro.MISSING_NONPROP) -> Options:
    spec = getattr(sys.modules["__main__"], "__spec__", None)
    program = f"python -m {spec.name}" if spec else None
    config = (tyro.conf.DisallowNone, tyro.conf.FlagCreatePairsOff)
    # tyro imports torch if sys.modules names it, even as None, which is how Python blocks a module.
    blocked = {name: sys.modules.pop(name) for name in list(sys.modules) if not sys.modules[name]}
    try:
        return tyro.cli(options, prog=program, default=default, config=config)
    finally:
        sys.modules.update(blocked)


def run(main: Callable[[], None]) -> None:
    """Run a command. What the user can mend ends it with one line and a non-zero status."""
    try:
        with interruptible():
            main()
        sys.stdout.flush()
    except BrokenPipeError:  # as under `| head`; Python would complain again when it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (ValueError, TypeError, OSError, MissingExtraError) as error:
        sys.exit(f"error: {printable(str(error))}")
    except KeyboardInterrupt as interrupt:
        print(f"\nStopped. {interrupt}".rstrip(), file=sys.stderr, flush=True)
        sys.stdout.flush()
        os._exit(INTERRUPTED)  # a plain exit would wait for threads that are in the middle of games


@contextmanager
def interruptible(advice: Callable[[], str] | None = None) -> Iterator[None]:
    """Make Ctrl-C end as KeyboardInterrupt, even if a library turns it into an error of its own."""
    usual, pressed = signal.getsignal(signal.SIGINT), []

    def note(number: int, frame: Any) -> None:
        pressed.append(number)
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, usual if usual == signal.SIG_IGN else note)
    try:
        yield
    except BaseException as error:
        if pressed and not (advice is None and isinstance(error, KeyboardInterrupt)):
            raise KeyboardInterrupt(advice() if advice else "") from None
        raise
    finally:
        signal.signal(signal.SIGINT, usual)


def console() -> Console:
    """Standard output, where text is never markup and a pipe never folds a table."""
    width = None if sys.stdout.isatty() else 1000
    return Console(markup=False, emoji=False, highlight=False, width=width)


def warn(text: str) -> None:
    print(f"warning: {printable(text)}", file=sys.stderr)


def say(text: str) -> None:
    print("\n".join(map(printable, text.split("\n"))))


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[..., None]]:
    """Yield update(done, total, note=""). The bar shows only on a terminal, on standard error."""
    if not sys.stderr.isatty():
        yield lambda done, total, note="": None
        return
    columns = *Progress.get_default_columns(), TextColumn("{task.fields[note]}", markup=False)
    terminal = Console(stderr=True)
    with Progress(*columns, console=terminal, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=None, note="")
        yield lambda done, total, note="": bar.update(task, completed=done, total=total, note=note)
