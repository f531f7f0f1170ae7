"""How an episode begins, and how each of its steps is rewarded and closed."""

from war_gym.engine.belief.tables import Tables
from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.course import (
    MOVING,
    OPENING,
    OVER,
    READY,
    UNDEALT,
    Course,
    Plan,
    Report,
    Slot,
)
from war_gym.engine.flow import (
    start,
)
from war_gym.engine.game.chance import SEATING, below, draw
from war_gym.engine.game.decks import pot_waiting, seat_count
from war_gym.engine.game.rounds import stall
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import DRAW, STALLED, WAITING, State
from war_gym.engine.game.strategies import ASK
from war_gym.engine.game.strength import deck_strength
from war_gym.engine.game.verdicts import STOPPED, WON, is_terminal, score, verdict


@compiled
def begin(tables: Tables, course: Course, index: int) -> None:
    game, setup = tables.games[index], tables.setups[0]
    plan, slot = course.plans[0], course.slots[index]
    start(game, tables.beliefs[index], setup, slot.seed, slot.next_number)
    slot.stage, slot.steps, slot.shown_round, slot.chosen = OPENING, 0, 0, 0
    slot.next_number += slot.stride
    game.strategy[0] = ASK
    for seat in range(1, seat_count(game, setup)):
        game.player[seat] = below(draw(game.key, SEATING, seat), len(course.pool))
        game.strategy[seat] = ASK if plan.by_round else course.pool[game.player[seat]]
    course.opponents[index] = course.pool[game.player[1]]
    if plan.shaping_scale:
        slot.strength = slot.dealt_strength = _own_strength(game, plan)
        for seat in range(1, seat_count(game, setup)):
            slot.dealt_strength += deck_strength(game, seat, plan.strength)


@inlined
def close_step(
    game: State, setup: Setup, plan: Plan, slot: Slot, report: Report, index: int
) -> None:
    """Reward the step, and move the episode to its next stage."""
    moved, slot.stage = slot.stage == MOVING, READY
    if moved and plan.shaping_scale:
        gain = _own_strength(game, plan) - slot.strength
        report.rewards[index] = plan.shaping_scale * gain / slot.dealt_strength
        slot.strength += gain
    if plan.by_round and game.status == DRAW and game.rounds != slot.shown_round:
        stall(game, setup)  # a drawn round is a step like any other
    slot.steps += moved
    over, cut = (game.status != WAITING) & (game.status != STALLED), slot.steps == plan.max_steps
    if not (moved and (over or cut)):
        return
    decided = verdict(game, 0, plan.limit_is_draw) if over else STOPPED
    report.terminated[index], report.won[index] = is_terminal(decided), decided == WON
    report.truncated[index], report.ended[index] = cut or decided == STOPPED, True
    if plan.redeal_at_once:
        report.final_rounds[index], report.final_wars[index] = game.rounds, game.wars
    if not plan.shaping_scale:
        report.rewards[index] = score(decided)
    slot.stage = UNDEALT if plan.redeal_at_once else OVER


@compiled
def _own_strength(game: State, plan: Plan) -> int:
    """The strength of seat 0's deck, and of the pot if it waits for seat 0."""
    strength = deck_strength(game, 0, plan.strength)
    for index in range(pot_waiting(game) * (game.taker == 0)):
        strength += plan.strength[game.pot[index]]
    return strength
