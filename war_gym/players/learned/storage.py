"""A stored agent: a JSON card and its weights, as safetensors or ONNX. Loading one runs no code.

Each file carries its own checksum, so either can be replaced alone when training saves.
"""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from war_gym.engine import Array
from war_gym.files import replacing, write_json
from war_gym.players.base import PlayerError
from war_gym.players.learned.agent import Agent, Stored
from war_gym.players.learned.mlp import MlpAgent
from war_gym.players.learned.onnx import OnnxAgent
from war_gym.players.learned.program import ProgramAgent
from war_gym.players.learned.scorer import PlaceScorer
from war_gym.rules import Rules

FORMAT = 3
CARD = "card.json"
WEIGHTS = "weights.safetensors"
MODEL = "model.onnx"
CURVE = "curve.csv"
ARCHITECTURES: tuple[type[Agent], ...] = (MlpAgent, PlaceScorer, ProgramAgent, OnnxAgent)
MISMATCH = "it was edited, or belongs to another card"
# By format, the entries of a card that say how to play the weights, and count in their checksum.
PLAY = {
    1: ("format", "env", "observation", "rules", "masked", "parts", "activation"),
    2: ("format", "env", "observation", "rules", "masked", "architecture", "settings"),
}
PLAY[3] = PLAY[2]
# Bytes added to a protobuf message set more of its fields. These begin a doc_string of 64 letters.
DOC_STRING = b"\x32\x40"


def save_agent(folder: Path, agent: Agent, details: dict[str, Any]) -> None:
    """An agent is written in the oldest format that holds it, which the most releases open."""
    plain, settings = agent.architecture == MlpAgent.architecture, agent.settings()
    rules = asdict(agent.rules)
    if not agent.rules.lowest_beats_highest:  # version 0.1 does not know this rule
        del rules["lowest_beats_highest"]
    card = {
        "format": 1 if plain else 3 if isinstance(agent, OnnxAgent) else 2,
        "env": agent.env,
        "observation": agent.view,
        "rules": rules,
        "masked": agent.masked,
        **(settings if plain else {"architecture": agent.architecture, "settings": settings}),
        **details,
    }
    if isinstance(agent, OnnxAgent):
        weights = _signed(card, agent.model)
    else:
        tensors = {key: np.asarray(tensor, order="C") for key, tensor in agent.tensors().items()}
        _require_finite(tensors)
        weights = save(tensors, {"checksum": _weights_checksum(card, tensors)})
    write_json(folder / CARD, {**card, "checksum": _checksum(card)})
    with replacing(weights_path(folder, card)) as draft:
        draft.write_bytes(weights)


def weights_path(folder: Path, card: dict[str, Any]) -> Path:
    return folder / (MODEL if card["format"] == 3 else WEIGHTS)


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


def load_agent(folder: Path, name: str) -> Agent:
    card = load_card(folder)
    path, architecture = weights_path(folder, card), card.get("architecture", MlpAgent.architecture)
    kind = next((each for each in ARCHITECTURES if each.architecture == architecture), None)
    if kind is None:
        raise PlayerError(f"{folder} has the architecture {architecture!r}; upgrade war-gym")
    try:
        view = card["env"], card["observation"], Rules(**card["rules"])
        if kind is OnnxAgent:
            return OnnxAgent(name, _read_model(path, card), card["settings"]["state_size"], *view)
        settings, tensors = card.get("settings", card), _read_tensors(path, card)
        return kind.from_stored(Stored(name, *view, card["masked"], settings, tensors))
    except (OSError, SafetensorError, ValueError, TypeError, KeyError) as error:
        raise PlayerError(f"{path} is missing or damaged: {error}") from None


def _read_tensors(path: Path, card: dict[str, Any]) -> dict[str, Array]:
    with safe_open(path, framework="numpy") as stored:
        tensors = {key: stored.get_tensor(key) for key in stored.keys()}  # noqa: SIM118
        checksum = (stored.metadata() or {}).get("checksum")
    if checksum != _weights_checksum(card, tensors):
        raise ValueError(MISMATCH)
    _require_finite(tensors)
    return tensors


def _read_model(path: Path, card: dict[str, Any]) -> bytes:
    stored = path.read_bytes()
    model = stored[: -len(DOC_STRING) - 64]
    if stored != _signed(card, model):
        raise ValueError(MISMATCH)
    return model


def _signed(card: dict[str, Any], model: bytes) -> bytes:
    """The same ONNX model, with its checksum."""
    checksum = _weights_checksum(card, {MODEL: np.frombuffer(model, np.uint8)})
    return model + DOC_STRING + checksum.encode()


def _require_finite(tensors: dict[str, Array]) -> None:
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise ValueError("the agent's weights are not all finite numbers")


def _weights_checksum(card: dict[str, Any], tensors: dict[str, Array]) -> str:
    play = {key: card[key] for key in PLAY[card["format"]]}
    hashes = {key: hashlib.sha256(tensor.tobytes()).hexdigest() for key, tensor in tensors.items()}
    if card["format"] == 1:
        return _checksum(play | hashes)
    described = {key: [each.dtype.name, each.shape, hashes[key]] for key, each in tensors.items()}
    return _checksum(play | {"tensors": described})


def _checksum(value: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
