"""One message for a missing optional dependency."""

from importlib import import_module

MODULES = {
    "train": ("torch", "stable_baselines3", "sb3_contrib", "tensorboard"),
    "multiagent": ("pettingzoo",),
    "cluster": ("distributed",),
}


class MissingExtraError(ImportError):
    pass


def require(extra: str) -> None:
    try:
        for module in MODULES[extra]:
            import_module(module)
    except ImportError as error:
        advice = f'In the checkout, run: pip install -e ".[{extra}]"'
        raise MissingExtraError(f"this needs the {extra!r} extra ({error}). {advice}") from None
