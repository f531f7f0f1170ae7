"""An agent on disk: a JSON card and safetensors weights. Loading one runs no code.

Each file carries its own checksum, so either can be replaced alone when training saves.
"""

import hashlib
import json
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from war_gym.engine.batch import action_count
from war_gym.engine.state import Array
from war_gym.files import replacing, write_json
from war_gym.limits import one_of
from war_gym.players.base import PlayerError
from war_gym.players.network import ACTIVATIONS, Network
from war_gym.rules import Rules

FORMAT = 1
CARD = "card.json"
WEIGHTS = "weights.safetensors"
CURVE = "curve.csv"
# The entries of a card that say how to play the weights, and so count towards their checksum.
PLAY = ("format", "env", "observation", "parts", "rules", "activation", "masked")


def save_agent(folder: Path, network: Network, details: dict[str, Any]) -> None:
    card = {
        "format": FORMAT,
        "env": network.env,
        "observation": network.view,
        "parts": network.parts,
        "rules": asdict(network.rules),
        "activation": network.activation,
        "masked": network.masked,
        **details,
    }
    tensors: dict[str, Array] = {}
    for depth, (weights, biases) in enumerate(network.layers):
        tensors |= {f"{depth}.weights": weights, f"{depth}.biases": biases}
    with replacing(folder / WEIGHTS) as draft:
        draft.write_bytes(save(tensors, {"checksum": _weights_checksum(card, tensors)}))
    write_json(folder / CARD, {**card, "checksum": _checksum(card)})


def load_card(folder: Path) -> dict[str, Any]:
    path = folder / CARD
    if not path.is_file():
        raise PlayerError(f"{folder} is not an agent's folder: it has no {CARD}")
    try:
        card = json.loads(path.read_bytes())
        version = card["format"]
        newer = version > FORMAT
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise PlayerError(f"{path} is damaged: it is not a card ({error!r:.120})") from None
    if newer:
        raise PlayerError(f"{path} has format {version}, newer than {FORMAT}; upgrade war-gym")
    if card.pop("checksum", None) != _checksum(card):
        raise PlayerError(f"{path} is damaged or was edited: its checksum does not match")
    return dict(card)


def load_agent(folder: Path, name: str) -> Network:
    card, path = load_card(folder), folder / WEIGHTS
    try:
        with safe_open(path, framework="numpy") as stored:
            tensors = {key: stored.get_tensor(key) for key in stored.keys()}  # noqa: SIM118
            checksum = (stored.metadata() or {}).get("checksum")
        if checksum != _weights_checksum(card, tensors):
            raise ValueError("it was edited, or belongs to another card")
        layers = [
            (tensors[f"{at}.weights"], tensors[f"{at}.biases"]) for at in range(len(tensors) // 2)
        ]
        activation = one_of("activation", card["activation"], ACTIVATIONS)
        rules = Rules(**card["rules"])
        network = Network(
            name,
            layers,
            activation,
            card["env"],
            card["observation"],
            card["parts"],
            rules,
            card["masked"],
        )
        _check_layers(network)
    except (OSError, SafetensorError, ValueError, TypeError, KeyError) as error:
        raise PlayerError(f"{path} is missing or damaged: {error}") from None
    return network


def _check_layers(network: Network) -> None:
    widths = [len(network.columns(network.rules))]
    widths += [biases.size for _, biases in network.layers[:-1]]
    widths.append(action_count(network.rules, network.free))
    shapes = [(weights.shape, biases.shape) for weights, biases in network.layers]
    if shapes != [(shape, shape[1:]) for shape in pairwise(widths)]:
        raise ValueError(f"its layers do not fit the {network.view} view of {network.env}")
    for tensor in (tensor for layer in network.layers for tensor in layer):
        if tensor.dtype != np.float32 or not np.isfinite(tensor).all():
            raise ValueError("its weights are not all finite float32 numbers")


def _weights_checksum(card: dict[str, Any], tensors: dict[str, Array]) -> str:
    hashes = {key: hashlib.sha256(tensor.tobytes()).hexdigest() for key, tensor in tensors.items()}
    return _checksum({key: card[key] for key in PLAY} | hashes)


def _checksum(value: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
