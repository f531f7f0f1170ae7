"""The parts that say what the pot will meet, in one world."""

import numpy as np

from war_gym.engine.belief.worlds import begin_world, guess_world
from war_gym.engine.compiler.bits import pop_lowest
from war_gym.engine.compiler.jit import inlined
from war_gym.engine.compiler.lanes import LANES, blend, join, maximum, store
from war_gym.engine.compiler.records import Array
from war_gym.engine.game.decks import load_around, seat_after, seat_count
from war_gym.engine.game.laps import finish_laps
from war_gym.engine.game.placing import unplaced
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import WAITING, State
from war_gym.engine.observe.memory import lay_out_belief
from war_gym.engine.observe.parts import part, preparation
from war_gym.engine.observe.sight import FORECAST_PLACES, Forecast, Group, Sight
from war_gym.rules import LOWEST_RANK

# By the places that a war takes: -1 for each card face down, and 1 for the one that decides.
_WAR_AHEAD = np.eye(FORECAST_PLACES + 2, FORECAST_PLACES, -1, np.float32)
_WAR_AHEAD -= np.tri(FORECAST_PLACES + 2, FORECAST_PLACES, -2, np.float32)


@preparation(needs=[lay_out_belief])
def make_forecast(_: Array, group: Group) -> None:
    worlds, blocks = group.scratch.worlds, group.scratch.blocks
    games, setup, guessed = group.tables.games, group.tables.setups[0], 0
    for member in range(group.size):
        notes, game = group.scratch.notes[member], games[group.scratch.games[member]]
        forecast = notes.forecast
        forecast.war_cards = forecast.decisive[0] = forecast.decisive[1] = 0
        store(forecast.rivals, 0, join(0, 0))
        if game.status == WAITING and game.taker == group.seat and not setup.side_piles:
            guess_world(worlds[member], game, notes.uncertainty, setup, 0)
            begin_world(blocks, member, worlds[member], game, setup)
            guessed |= 1 << member
    finish_laps(blocks, worlds, setup, guessed)
    while guessed:
        member, guessed = pop_lowest(guessed)
        game = games[group.scratch.games[member]]
        _read_forecast(group.scratch.notes[member].forecast, worlds[member], game, setup)


@inlined
def _read_forecast(forecast: Forecast, world: State, game: State, setup: Setup) -> None:
    above = world.lap.cards
    first, stake, rivals = above + game.placed, setup.face_down + 1, forecast.rivals
    if above:
        forecast.war_cards = (above + stake - 1) // stake * stake + 1 - first
    strongest = nothing = join(0, 0)
    for turn in range(1, seat_count(game, setup)):
        seat = seat_after(game, setup, game.taker, turn)
        cards = load_around(world.cards[seat], world.top[seat] + first)
        left = max(0, min(world.size[seat] - first, LANES))
        strongest = maximum(strongest, blend(cards, nothing, left))
    store(rivals, 0, strongest)
    for ahead in range(2):
        forecast.decisive[ahead] = rivals[ahead] * (ahead + 1 >= forecast.war_cards)
    highest = lowest = unplaced(game, game.placed)
    for slot in range(game.placed + 1, game.pot_size):
        highest, lowest = max(highest, unplaced(game, slot)), min(lowest, unplaced(game, slot))
    forecast.highest, forecast.lowest = highest, lowest


@part(FORECAST_PLACES, needs=[make_forecast])
def meets(out: Array, sight: Sight) -> None:
    for ahead in range(FORECAST_PLACES):
        out[ahead] = sight.setup.level[sight.notes.forecast.rivals[ahead]]


@part(FORECAST_PLACES, needs=[make_forecast])
def meets_strength(out: Array, sight: Sight) -> None:
    for ahead in range(FORECAST_PLACES):
        out[ahead] = sight.lens.relative_strength[sight.notes.forecast.rivals[ahead]]


@part(FORECAST_PLACES, needs=[make_forecast])
def war_ahead(out: Array, sight: Sight) -> None:
    war_cards = sight.notes.forecast.war_cards
    row = max(0, min(war_cards, FORECAST_PLACES + 1))
    for ahead in range(FORECAST_PLACES):
        out[ahead] = _WAR_AHEAD[row, ahead]


@part(4, needs=[make_forecast])
def beats(out: Array, sight: Sight) -> None:
    forecast = sight.notes.forecast
    for ahead in range(2):
        out[2 * ahead] = _compare(forecast.highest, forecast.decisive[ahead])
        out[2 * ahead + 1] = _compare(forecast.lowest, forecast.decisive[ahead])


@part(4, needs=[make_forecast])
def ties(out: Array, sight: Sight) -> None:
    forecast = sight.notes.forecast
    for ahead in range(2):
        rival = forecast.decisive[ahead]
        out[2 * ahead] = (forecast.highest == rival) & (rival > 0)
        out[2 * ahead + 1] = (forecast.lowest == rival) & (rival > 0)


@part(lambda rules: rules.distinct_ranks, needs=[make_forecast])
def rank_beats(out: Array, sight: Sight) -> None:
    game, rival = sight.game, sight.notes.forecast.decisive[0]
    for slot in range(game.placed, game.pot_size if rival else 0):
        out[unplaced(game, slot) - LOWEST_RANK] = _compare(unplaced(game, slot), rival)


@part(lambda rules: rules.distinct_ranks, needs=[make_forecast])
def rank_ties(out: Array, sight: Sight) -> None:
    game, rival = sight.game, sight.notes.forecast.decisive[0]
    for slot in range(game.placed, game.pot_size if rival else 0):
        out[unplaced(game, slot) - LOWEST_RANK] = unplaced(game, slot) == rival


@inlined
def _compare(rank: int, rival: int) -> int:
    return ((rank > rival) - (rank < rival)) * (rival > 0)
