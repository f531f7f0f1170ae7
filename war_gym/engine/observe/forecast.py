"""The parts that look ahead: what the pot will meet in one world, and a search's values."""

import numpy as np

from war_gym.engine.compiler import Array, inlined
from war_gym.engine.compiler.rings import load_around
from war_gym.engine.compiler.simd_cards import LANES, blend, equal, maximum, repeat, store
from war_gym.engine.fast.support import is_fast
from war_gym.engine.game.decks import holders, seat_after, seat_count
from war_gym.engine.game.orders import unplaced
from war_gym.engine.game.rounds import war_stake, winning_rank
from war_gym.engine.game.state import BOTTOM, UNKNOWN, Setup, State
from war_gym.engine.game.strategies import ACTION_COUNT, RANDOM, SMF
from war_gym.engine.observe.context import FORECAST_PLACES, Context, Forecast, is_my_pot
from war_gym.engine.observe.memory import lay_out_belief
from war_gym.engine.observe.parts import part, preparation
from war_gym.engine.search.worlds import begin_world, guess_world
from war_gym.engine.tables import Tracked
from war_gym.rules import LOWEST_RANK

# By the places that a war takes: -1 for each card face down, and 1 for the one that decides.
_WAR_AHEAD = np.eye(FORECAST_PLACES + 2, FORECAST_PLACES, -1, np.float32)
_WAR_AHEAD -= np.tri(FORECAST_PLACES + 2, FORECAST_PLACES, -2, np.float32)
_BEATS, _TIES = np.array([[0, 1, -1, 0], [0, 0, 0, 1]], np.float32)  # by `_battle`


@preparation(needs=[lay_out_belief])
def begin_forecast(_: Array, context: Context) -> None:
    if is_my_pot(context) and context.setup.winnings == BOTTOM:
        scratch, world = context.scratch, context.scratch.worlds[context.member]
        guess_world(world, context.game, scratch.uncertainty, context.setup, 0)
        begin_world(scratch.blocks, context.member, world, context.game)
        scratch.guessed |= 1 << context.member


@preparation(needs=[begin_forecast], is_late=True)
def make_forecast(_: Array, context: Context) -> None:
    forecast = _forecast(context)
    forecast.war_cards = forecast.lowest_up = forecast.decisive[0] = forecast.decisive[1] = 0
    store(forecast.rivals, 0, repeat(0))
    if context.scratch.guessed >> context.member & 1:
        world = context.scratch.worlds[context.member]
        _read_forecast(forecast, world, context.game, context.setup)


@inlined
def _forecast(context: Context) -> Forecast:
    return context.scratch.forecasts[context.member]


@inlined
def _read_forecast(forecast: Forecast, world: Tracked, game: State, setup: Setup) -> None:
    above, everyone, pile = world.cards_left, holders(world, setup), 1
    while pile <= above:  # a war that begins above the pot reaches into it
        pile += war_stake(world, setup, everyone, pile)
    first = above + game.placed
    forecast.war_cards = (pile - first) * (above > 0)
    highest = nothing = repeat(0)
    for turn in range(1, seat_count(game, setup)):
        seat = seat_after(game, setup, game.taker, turn)
        cards = load_around(world.cards[seat], world.top[seat] + first)
        cards = blend(cards, nothing, max(0, min(world.size[seat] - first, LANES)))
        highest = maximum(highest, cards)
        forecast.lowest_up |= equal(cards, repeat(setup.lowest_rank))
    store(forecast.rivals, 0, highest)
    for ahead in range(2):
        forecast.decisive[ahead] = forecast.rivals[ahead] * (ahead + 1 >= forecast.war_cards)
    high, low = max(game.pot[0], game.pot[1]) + 0, min(game.pot[0], game.pot[1]) + 0
    if game.pot_size > 2 or game.placed:
        high = low = unplaced(game, game.placed)
        for slot in range(game.placed + 1, game.pot_size):
            high, low = max(high, unplaced(game, slot)), min(low, unplaced(game, slot))
    forecast.highest, forecast.lowest = high, low


@part(FORECAST_PLACES, needs=[make_forecast])
def meets(out: Array, context: Context) -> None:
    for ahead in range(FORECAST_PLACES):
        out[ahead] = context.spec.level[_forecast(context).rivals[ahead]]


@part(FORECAST_PLACES, needs=[make_forecast])
def meets_strength(out: Array, context: Context) -> None:
    for ahead in range(FORECAST_PLACES):
        out[ahead] = context.spec.relative_strength[_forecast(context).rivals[ahead]]


@part(FORECAST_PLACES, needs=[make_forecast])
def war_ahead(out: Array, context: Context) -> None:
    war_cards = _forecast(context).war_cards
    row = max(0, min(war_cards, FORECAST_PLACES + 1))
    for ahead in range(FORECAST_PLACES):
        out[ahead] = _WAR_AHEAD[row, ahead]


@part(4, needs=[make_forecast])
def beats(out: Array, context: Context) -> None:
    _write_battles(out, context, _BEATS)


@part(4, needs=[make_forecast])
def ties(out: Array, context: Context) -> None:
    _write_battles(out, context, _TIES)


@inlined
def _write_battles(out: Array, context: Context, by_result: Array) -> None:
    for ahead in range(2):
        out[2 * ahead] = by_result[_battle(context, _forecast(context).highest, ahead)]
        out[2 * ahead + 1] = by_result[_battle(context, _forecast(context).lowest, ahead)]


@part(lambda rules: rules.distinct_ranks, needs=[make_forecast])
def rank_beats(out: Array, context: Context) -> None:
    _write_by_rank(out, context, _BEATS)


@part(lambda rules: rules.distinct_ranks, needs=[make_forecast])
def rank_ties(out: Array, context: Context) -> None:
    _write_by_rank(out, context, _TIES)


@inlined
def _write_by_rank(out: Array, context: Context, by_result: Array) -> None:
    game = context.game
    for slot in range(game.placed, game.pot_size if _forecast(context).decisive[0] else 0):
        rank = unplaced(game, slot)
        out[rank - LOWEST_RANK] = by_result[_battle(context, rank, 0)]


@inlined
def _battle(context: Context, rank: int, ahead: int) -> int:
    """1 if the viewer's card has the winning rank, plus 2 if a rival's has. 0 without a rival."""
    forecast, lowest = _forecast(context), context.setup.lowest_rank
    can_upset = not is_fast(context.game)  # a constant, as the fast shape has no such rule
    rival = forecast.decisive[ahead] + 0
    mine_is_lowest = can_upset & (rank == lowest)
    rival_is_lowest = can_upset & (forecast.lowest_up >> ahead & 1 != 0)
    best = winning_rank(context.setup, max(rank, rival), mine_is_lowest | rival_is_lowest)
    theirs = (best == rival) | rival_is_lowest & (best == lowest)
    return ((best == rank) + 2 * theirs) * (rival != UNKNOWN)


@part(ACTION_COUNT, needs=[lay_out_belief], reads="search")
def regrets(values: Array, half_regret: float) -> Array:
    losses = _losses(values)
    return np.asarray(losses / (losses + half_regret))


@part(ACTION_COUNT, needs=[lay_out_belief], reads="search")
def best(values: Array, half_regret: float) -> Array:
    return np.asarray((_losses(values) == 0) & (np.arange(ACTION_COUNT) != RANDOM))


def _losses(values: Array) -> Array:
    """What each action gives away. A shuffle counts as the mean of the rest."""
    ordered = values[:, SMF:]
    expected = np.column_stack([ordered.mean(axis=1), ordered])
    return np.asarray(np.maximum(ordered.max(axis=1, keepdims=True) - expected, 0))
