"""The parts that say what the pot will meet, in one world."""

from war_gym.engine.belief.worlds import make_world
from war_gym.engine.compiler.jit import inlined
from war_gym.engine.compiler.records import Array
from war_gym.engine.game.decks import seat_count
from war_gym.engine.game.placing import unplaced
from war_gym.engine.observe.memory import lay_out_belief
from war_gym.engine.observe.parts import part
from war_gym.engine.observe.sight import FORECAST_PLACES, Sight, is_my_pot, nth_seat
from war_gym.rules import LOWEST_RANK


@part(0, needs=[lay_out_belief])
def make_forecast(_: Array, sight: Sight) -> None:
    game, setup, forecast, world = (
        sight.game,
        sight.setup,
        sight.scratch.forecast,
        sight.scratch.world,
    )
    rivals = forecast.rivals
    forecast.war_cards = forecast.decisive[0] = forecast.decisive[1] = 0
    for ahead in range(FORECAST_PLACES):
        rivals[ahead] = 0
    if not is_my_pot(sight) or setup.side_piles:
        return
    make_world(world, game, sight.scratch.uncertainty, setup, 0)
    guess, first = world.game, world.above + game.placed
    if world.above:
        stake = setup.face_down + 1
        forecast.war_cards = (world.above + stake - 1) // stake * stake + 1 - first
    for turn in range(1, seat_count(game, setup)):
        seat = nth_seat(sight, turn)
        ring, top, left = guess.cards[seat], guess.top[seat] + first, guess.size[seat] - first
        for ahead in range(FORECAST_PLACES):
            rival = ring[(top + ahead) & (len(ring) - 1)] * (ahead < left)
            rivals[ahead] = max(rivals[ahead], rival)
    for ahead in range(2):
        forecast.decisive[ahead] = rivals[ahead] * (ahead + 1 >= forecast.war_cards)
    highest = lowest = unplaced(game, game.placed)
    for slot in range(game.placed + 1, game.pot_size):
        highest, lowest = max(highest, unplaced(game, slot)), min(lowest, unplaced(game, slot))
    forecast.highest, forecast.lowest = highest, lowest


@part(FORECAST_PLACES, needs=[make_forecast])
def meets(out: Array, sight: Sight) -> None:
    for ahead in range(FORECAST_PLACES):
        out[ahead] = sight.setup.level[sight.scratch.forecast.rivals[ahead]]


@part(FORECAST_PLACES, needs=[make_forecast])
def meets_strength(out: Array, sight: Sight) -> None:
    for ahead in range(FORECAST_PLACES):
        out[ahead] = sight.lens.relative_strength[sight.scratch.forecast.rivals[ahead]]


@part(FORECAST_PLACES, needs=[make_forecast])
def war_ahead(out: Array, sight: Sight) -> None:
    war_cards = sight.scratch.forecast.war_cards
    for ahead in range(min(war_cards, FORECAST_PLACES)):
        out[ahead] = 1 if ahead == war_cards - 1 else -1


@part(4, needs=[make_forecast])
def beats(out: Array, sight: Sight) -> None:
    forecast = sight.scratch.forecast
    for ahead in range(2):
        out[2 * ahead] = _compare(forecast.highest, forecast.decisive[ahead])
        out[2 * ahead + 1] = _compare(forecast.lowest, forecast.decisive[ahead])


@part(4, needs=[make_forecast])
def ties(out: Array, sight: Sight) -> None:
    forecast = sight.scratch.forecast
    for ahead in range(2):
        rival = forecast.decisive[ahead]
        out[2 * ahead] = (forecast.highest == rival) & (rival > 0)
        out[2 * ahead + 1] = (forecast.lowest == rival) & (rival > 0)


@part(lambda rules: rules.distinct_ranks, needs=[make_forecast])
def rank_beats(out: Array, sight: Sight) -> None:
    game, rival = sight.game, sight.scratch.forecast.decisive[0]
    for slot in range(game.placed, game.pot_size if rival else 0):
        out[unplaced(game, slot) - LOWEST_RANK] = _compare(unplaced(game, slot), rival)


@part(lambda rules: rules.distinct_ranks, needs=[make_forecast])
def rank_ties(out: Array, sight: Sight) -> None:
    game, rival = sight.game, sight.scratch.forecast.decisive[0]
    for slot in range(game.placed, game.pot_size if rival else 0):
        out[unplaced(game, slot) - LOWEST_RANK] = unplaced(game, slot) == rival


@inlined
def _compare(rank: int, rival: int) -> int:
    return ((rank > rival) - (rank < rival)) * (rival > 0)
