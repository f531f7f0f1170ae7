"""A scene as a picture, whose size depends only on the number of players."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from war_gym.engine import UNKNOWN, Array
from war_gym.render.scene import Scene, Seat, card_name
from war_gym.rules import LOWEST_RANK, Rules

WIDTH, MARGIN, HEAD, ROW, FOOT = 768, 20, 48, 128, 80
SMALL, LARGE = (14, 26), (38, 54)  # a card in a deck, and on the table
FELT, BAND, CHALK, DIM = "#17553b", "#0f3d2a", "#f4f1e6", "#a9c7b6"
FACE, FACE_DOWN, TOP_RANK, BACK, INK = "#fffdf6", "#b9c6d6", "#ffd257", "#2b4c8c", "#1c1c1c"


def as_pixels(scene: Scene) -> Array:
    return np.array(as_image(scene))


def as_image(scene: Scene) -> Image.Image:
    foot = HEAD + ROW * len(scene.seats)
    image = Image.new("RGB", (WIDTH, foot + FOOT), FELT)
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, 0, WIDTH, HEAD - 8), BAND)
    pen.rectangle((0, foot, WIDTH, foot + FOOT), BAND)
    pen.text((MARGIN, 20), scene.heading, CHALK, _font(16), "lm")
    pen.text((WIDTH - MARGIN, 20), _short(scene.news), TOP_RANK, _font(16), "rm")
    for index, seat in enumerate(scene.seats):
        _draw_seat(image, seat, HEAD + index * ROW, scene.rules)
    if scene.chosen:
        caption, middle = _short(scene.chosen_caption), foot + FOOT // 2
        pen.text((MARGIN, middle), caption, CHALK, _font(14), "lm")
        corner = MARGIN + 12 + int(pen.textlength(caption, _font(14))), middle - LARGE[1] // 2
        _draw_cards(image, corner, LARGE, scene.chosen, scene.rules)
    return image


def _draw_seat(image: Image.Image, seat: Seat, top: int, rules: Rules) -> None:
    pen = ImageDraw.Draw(image)
    pen.text((MARGIN, top + 10), _short(seat.name), CHALK, _font(15), "lm")
    count = f"{len(seat.deck)} in the deck, top card on the left"
    pen.text((WIDTH - MARGIN, top + 10), count, DIM, _font(11), "rm")
    _draw_cards(image, (MARGIN, top + 24), SMALL, seat.deck, rules)
    _draw_cards(image, (MARGIN, top + 60), LARGE, seat.pile, rules, seat.face_up)


def _draw_cards(
    image: Image.Image,
    corner: tuple[int, int],
    size: tuple[int, int],
    ranks: Sequence[int],
    rules: Rules,
    face_up: Sequence[bool] = (),
) -> None:
    """A row of cards. One that is too long ends in the number of those left out."""
    (left, top), step = corner, size[0] + 4 * (size == LARGE)
    room = (WIDTH - MARGIN - left) // step
    shown = len(ranks) if len(ranks) <= room else room - 3
    for index, rank in enumerate(ranks[:shown]):
        colour = TOP_RANK if rank >= LOWEST_RANK + rules.ranks - 1 else FACE
        if face_up and not face_up[index]:
            colour = FACE_DOWN
        card = _card(size, card_name(rank, rules), colour) if rank != UNKNOWN else _back(size)
        image.paste(card, (left + index * step, top), card)
    if shown < len(ranks):
        place = left + shown * step + 2, top + size[1] // 2
        ImageDraw.Draw(image).text(place, f"+{len(ranks) - shown}", CHALK, _font(12), "lm")


@cache
def _card(size: tuple[int, int], name: str, colour: str) -> Image.Image:
    card, (width, height) = _blank(size, colour), size
    points = round(width * {1: 0.72, 2: 0.6}.get(len(name), 0.4))
    ImageDraw.Draw(card).text((width / 2, height / 2), name, INK, _font(points), "mm")
    return card


@cache
def _back(size: tuple[int, int]) -> Image.Image:
    card, (width, height) = _blank(size, BACK), size
    ImageDraw.Draw(card).regular_polygon((width / 2, height / 2, width / 4), 4, 45, FACE_DOWN)
    return card


def _blank(size: tuple[int, int], colour: str) -> Image.Image:
    card = Image.new("RGBA", size)
    ImageDraw.Draw(card).rounded_rectangle(
        (0, 0, size[0] - 1, size[1] - 1), size[0] // 7, colour, BAND
    )
    return card


@cache
def _font(points: int) -> ImageFont.FreeTypeFont:
    font = files("matplotlib") / "mpl-data/fonts/ttf/DejaVuSans-Bold.ttf"
    return ImageFont.truetype(str(font), points)


def _short(text: str) -> str:
    return text if len(text) <= 40 else f"{text[:19]}…{text[-20:]}"
