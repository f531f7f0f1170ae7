"""The parts that say what the pot will meet, in one world."""

import numpy as np

from war_gym.engine.belief.worlds import begin_world, guess_world
from war_gym.engine.compiler.jit import inlined
from war_gym.engine.compiler.lanes import LANES, blend, maximum, repeat, store
from war_gym.engine.compiler.records import Array
from war_gym.engine.game.decks import load_around, seat_after, seat_count
from war_gym.engine.game.placing import unplaced
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import State
from war_gym.engine.observe.memory import lay_out_belief
from war_gym.engine.observe.parts import part, preparation
from war_gym.engine.observe.sight import FORECAST_PLACES, Forecast, Sight, is_my_pot
from war_gym.limits import MAX_RANK
from war_gym.rules import LOWEST_RANK

# By the places that a war takes: -1 for each card face down, and 1 for the one that decides.
_WAR_AHEAD = np.eye(FORECAST_PLACES + 2, FORECAST_PLACES, -1, np.float32)
_WAR_AHEAD -= np.tri(FORECAST_PLACES + 2, FORECAST_PLACES, -2, np.float32)
# By `_lead`: how far a card is above its rival, from -MAX_RANK on; and last, for no rival.
_LEADS = np.arange(-MAX_RANK, MAX_RANK + 1)
_BEATS, _TIES = (np.append(row, 0).astype(np.float32) for row in (np.sign(_LEADS), _LEADS == 0))


@preparation(needs=[lay_out_belief])
def begin_forecast(_: Array, sight: Sight) -> None:
    if is_my_pot(sight) and not sight.setup.side_piles:
        scratch, world = sight.scratch, sight.scratch.worlds[sight.member]
        guess_world(world, sight.game, scratch.uncertainty, sight.setup, 0)
        begin_world(scratch.blocks, sight.member, world, sight.game, sight.setup)
        scratch.guessed |= 1 << sight.member


@preparation(needs=[begin_forecast], is_late=True)
def make_forecast(_: Array, sight: Sight) -> None:
    forecast = _forecast(sight)
    forecast.war_cards = forecast.decisive[0] = forecast.decisive[1] = 0
    store(forecast.rivals, 0, repeat(0))
    if sight.scratch.guessed >> sight.member & 1:
        _read_forecast(forecast, sight.scratch.worlds[sight.member], sight.game, sight.setup)


@inlined
def _forecast(sight: Sight) -> Forecast:
    return sight.scratch.forecasts[sight.member]


@inlined
def _read_forecast(forecast: Forecast, world: State, game: State, setup: Setup) -> None:
    above = world.lap.cards
    first, stake, rivals = above + game.placed, setup.face_down + 1, forecast.rivals
    stakes = int(np.float32(above + stake - 1) / np.float32(stake))  # `//` would take branches
    forecast.war_cards = (stakes * stake + 1 - first) * (above > 0)
    strongest = nothing = repeat(0)
    for turn in range(1, seat_count(game, setup)):
        seat = seat_after(game, setup, game.taker, turn)
        cards = load_around(world.cards[seat], world.top[seat] + first)
        left = max(0, min(world.size[seat] - first, LANES))
        strongest = maximum(strongest, blend(cards, nothing, left))
    store(rivals, 0, strongest)
    for ahead in range(2):
        forecast.decisive[ahead] = rivals[ahead] * (ahead + 1 >= forecast.war_cards)
    highest, lowest = max(game.pot[0], game.pot[1]) + 0, min(game.pot[0], game.pot[1]) + 0
    if game.pot_size > 2 or game.placed:
        highest = lowest = unplaced(game, game.placed)
        for slot in range(game.placed + 1, game.pot_size):
            highest, lowest = max(highest, unplaced(game, slot)), min(lowest, unplaced(game, slot))
    forecast.highest, forecast.lowest = highest, lowest


@part(FORECAST_PLACES, needs=[make_forecast])
def meets(out: Array, sight: Sight) -> None:
    for ahead in range(FORECAST_PLACES):
        out[ahead] = sight.setup.level[_forecast(sight).rivals[ahead]]


@part(FORECAST_PLACES, needs=[make_forecast])
def meets_strength(out: Array, sight: Sight) -> None:
    for ahead in range(FORECAST_PLACES):
        out[ahead] = sight.lens.relative_strength[_forecast(sight).rivals[ahead]]


@part(FORECAST_PLACES, needs=[make_forecast])
def war_ahead(out: Array, sight: Sight) -> None:
    war_cards = _forecast(sight).war_cards
    row = max(0, min(war_cards, FORECAST_PLACES + 1))
    for ahead in range(FORECAST_PLACES):
        out[ahead] = _WAR_AHEAD[row, ahead]


@part(4, needs=[make_forecast])
def beats(out: Array, sight: Sight) -> None:
    _write_meetings(out, _forecast(sight), _BEATS)


@part(4, needs=[make_forecast])
def ties(out: Array, sight: Sight) -> None:
    _write_meetings(out, _forecast(sight), _TIES)


@inlined
def _write_meetings(out: Array, forecast: Forecast, by_lead: Array) -> None:
    for ahead in range(2):
        rival = forecast.decisive[ahead] + 0
        out[2 * ahead] = by_lead[_lead(forecast.highest, rival)]
        out[2 * ahead + 1] = by_lead[_lead(forecast.lowest, rival)]


@part(lambda rules: rules.distinct_ranks, needs=[make_forecast])
def rank_beats(out: Array, sight: Sight) -> None:
    game, rival = sight.game, _forecast(sight).decisive[0]
    for slot in range(game.placed, game.pot_size if rival else 0):
        out[unplaced(game, slot) - LOWEST_RANK] = _BEATS[_lead(unplaced(game, slot), rival)]


@part(lambda rules: rules.distinct_ranks, needs=[make_forecast])
def rank_ties(out: Array, sight: Sight) -> None:
    game, rival = sight.game, _forecast(sight).decisive[0]
    for slot in range(game.placed, game.pot_size if rival else 0):
        out[unplaced(game, slot) - LOWEST_RANK] = unplaced(game, slot) == rival


@inlined
def _lead(rank: int, rival: int) -> int:
    return rank - rival + MAX_RANK if rival else 2 * MAX_RANK + 1
