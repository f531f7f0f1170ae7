"""`help()` is enough: each public name has an example that runs, and is in the reference."""

import doctest
import inspect
import pydoc
import re

import gymnasium
import numpy as np
import pytest
from tables import ROOT

import war_gym

REFERENCE = re.findall(r"^::: (\S+)", (ROOT / "docs/reference.md").read_text(), re.MULTILINE)


def test_the_reference_has_every_public_function_and_class():
    public = {f"war_gym.{name}" for name in war_gym.__all__ if callable(getattr(war_gym, name))}
    assert public <= set(REFERENCE)


@pytest.mark.parametrize("name", REFERENCE)
def test_arguments_are_described_and_examples_run(name):
    thing = pydoc.locate(name)
    names = vars(war_gym) | {"war_gym": war_gym, "gymnasium": gymnasium, "np": np}
    if inspect.isfunction(thing):
        assert [
            at for at in inspect.signature(thing).parameters if f"{at}:" not in thing.__doc__
        ] == []
    runner = doctest.DocTestRunner()
    for test in doctest.DocTestFinder().find(thing, name, extraglobs=names):
        runner.run(test)
    assert runner.tries and not runner.failures
