"""One message for a missing optional dependency."""

from importlib.util import find_spec

MODULES = {
    "train": ("torch", "stable_baselines3", "sb3_contrib", "tensorboard"),
    "multiagent": ("pettingzoo",),
    "cluster": ("distributed",),
}


class MissingExtraError(ImportError):
    pass


def missing(extra: str) -> list[str]:
    return [module for module in MODULES[extra] if find_spec(module) is None]


def require(extra: str) -> None:
    if lacking := missing(extra):
        raise MissingExtraError(
            f"this needs the {extra!r} extra ({lacking[0]} is not installed). In the checkout, "
            f'run: pip install -e ".[{extra}]"'
        )
