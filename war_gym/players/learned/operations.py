"""The operations that a stored program may use, in NumPy, under their names in torch's ATen.

Agents of format 2 call these by name, so none may change.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from war_gym.engine import Array
from war_gym.players.learned.mlp import dense

Axes = int | Sequence[int] | None


def _affine(inputs: Array, weights: Array, biases: Array) -> Array:
    """A linear layer, whose `weights` are inputs by outputs."""
    rows = np.ascontiguousarray(inputs, np.float32).reshape(-1, len(weights))
    outputs = np.empty((len(rows), *biases.shape), np.float32)
    if inputs.shape[-1] != len(weights) or weights.shape[1:] != biases.shape:
        raise ValueError(f"a layer of shape {weights.shape} cannot take {inputs.shape[-1]} inputs")
    dense(rows, weights, biases, outputs)
    return outputs.reshape(*inputs.shape[:-1], len(biases))


def _along(array: Array, dim: int, index: int | slice) -> Array:
    return array[(slice(None),) * (dim % array.ndim) + (index,)]


def _split(array: Array, sizes: Sequence[int], dim: int = 0) -> list[Array]:
    ends = np.cumsum(sizes).tolist()
    return [_along(array, dim, slice(*span)) for span in zip([0, *ends], ends, strict=False)]


def _split_evenly(array: Array, size: int, dim: int = 0) -> list[Array]:
    return _split(array, [size] * -(-array.shape[dim] // size), dim)


def _expand(array: Array, shape: Sequence[int]) -> Array:
    return np.broadcast_to(array, np.broadcast_shapes(array.shape, [abs(size) for size in shape]))


def _squeeze(array: Array, dim: Axes = None) -> Array:
    axes = range(array.ndim) if dim is None else np.atleast_1d(dim)
    return array.squeeze(tuple(axis for axis in axes if array.shape[axis] == 1))


def _pad(array: Array, widths: Sequence[int], value: float = 0) -> Array:
    pairs = [(0, 0)] * (array.ndim - len(widths) // 2)
    pairs += zip(widths[-2::-2], widths[::-2], strict=True)
    spans = [
        (before, size, after) for (before, after), size in zip(pairs, array.shape, strict=True)
    ]
    padded = np.full([sum(span) for span in spans], value, array.dtype)
    padded[tuple(slice(before, before + size) for before, size, _ in spans)] = array
    return padded


def _sigmoid(array: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * array)  # unlike exp, it cannot overflow


def _softmax(array: Array, dim: int) -> Array:
    weights = np.exp(array - array.max(dim, keepdims=True))
    return weights / weights.sum(dim, keepdims=True)


def _layer_norm(
    array: Array, shape: Sequence[int], scale: Any = None, shift: Any = None, eps: float = 1e-5
) -> Array:
    axes = tuple(range(-len(shape), 0))
    array = array - array.mean(axes, keepdims=True)
    array /= np.sqrt(np.square(array).mean(axes, keepdims=True) + eps)
    return array * (1 if scale is None else scale) + (0 if shift is None else shift)


def _gelu(array: Array, approximate: str = "none") -> Array:
    """The approximation by tanh, which is within 0.001 of the other."""
    return array * _sigmoid(1.5957691 * (array + 0.044715 * array * array * array))


def _reduction(function: Callable[..., Any]) -> Callable[..., Array]:
    def reduce(array: Array, dim: Axes = None, keepdim: bool = False) -> Array:
        axes = tuple(dim) if isinstance(dim, Sequence) else dim
        return function(array, axis=axes, keepdims=keepdim)

    return reduce


SAME_IN_NUMPY = ["abs", "ceil", "cos", "exp", "floor", "log", "log1p", "round", "sign", "sin"]
SAME_IN_NUMPY += ["sqrt", "tanh", "maximum", "minimum", "remainder", "floor_divide", "reciprocal"]
SAME_IN_NUMPY += ["bitwise_and", "bitwise_or", "bitwise_not", "matmul", "where"]
SAME_IN_NUMPY += ["arange", "full", "full_like", "ones", "ones_like", "zeros", "zeros_like"]
SAME_IN_NUMPY += ["cumsum", "cumprod", "flip", "roll", "stack", "real", "imag"]

OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in SAME_IN_NUMPY},
    **{name: _reduction(getattr(np, name)) for name in ("sum", "mean", "amax", "amin", "argmax")},
    "affine": _affine,
    "add": lambda one, other, alpha=1: one + (other if alpha == 1 else alpha * other),
    "sub": lambda one, other, alpha=1: one - (other if alpha == 1 else alpha * other),
    "rsub": lambda one, other: other - one,
    "mul": np.multiply,
    "div": np.divide,
    "neg": np.negative,
    "pow": np.power,
    "rsqrt": lambda array: 1 / np.sqrt(array),
    "addcmul": lambda array, one, other, value=1: array + value * one * other,
    "lerp": lambda start, end, weight: start + weight * (end - start),
    "clamp": lambda array, low=None, high=None: array.clip(low, high),
    "complex": lambda real, imaginary: real + 1j * imaginary,
    "polar": lambda size, angle: size * np.exp(1j * angle),
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
    "relu": lambda array: np.maximum(array, 0),
    "leaky_relu": lambda array, slope=0.01: np.where(array > 0, array, slope * array),
    "sigmoid": _sigmoid,
    "silu": lambda array: array * _sigmoid(array),
    "gelu": _gelu,
    "softplus": lambda array, beta=1: np.logaddexp(0, beta * array) / beta,
    "softmax": _softmax,
    "layer_norm": _layer_norm,
    "einsum": lambda equation, arrays, path=None: np.einsum(equation, *arrays),
    "bmm": np.matmul,
    "mm": np.matmul,
    "one_hot": lambda array, classes: array[..., None] == np.arange(classes),
    "embedding": lambda table, index: table[index],
    "index": lambda array, index: array[tuple(slice(None) if at is None else at for at in index)],
    "gather": lambda array, dim, index: np.take_along_axis(array, index, dim),
    "masked_fill": lambda array, mask, value: np.where(mask, value, array),
    "select": _along,
    "slice": lambda array, dim=0, start=None, end=None, step=1: _along(
        array, dim, slice(start, end, step)
    ),
    "split": _split_evenly,
    "split_with_sizes": _split,
    "unbind": lambda array, dim=0: list(np.moveaxis(array, dim, 0)),
    "cat": np.concatenate,
    "constant_pad_nd": _pad,
    "repeat": np.tile,
    "expand": _expand,
    "reshape": lambda array, shape: array.reshape(shape),
    "permute": np.transpose,
    "transpose": np.swapaxes,
    "squeeze": _squeeze,
    "unsqueeze": np.expand_dims,
    "new_zeros": lambda _, shape: np.zeros(shape),
    "new_ones": lambda _, shape: np.ones(shape),
    "to": lambda array: array,  # a program casts every result to the type that it recorded
}
