"""A batch of games seen as episodes of seat 0: its moves, its rewards, and new deals."""

import numpy as np

from war_gym.engine.chance import SEATING, below, draw
from war_gym.engine.decks import deck_value, pot_waiting, seat_count
from war_gym.engine.jit import compiled, inlined, kernel
from war_gym.engine.lanes import LANES, prefetch
from war_gym.engine.orders import ASK, SMF
from war_gym.engine.state import (
    LIMIT,
    SHAPES,
    WAITING,
    Array,
    Game,
    Setup,
    game_dtype,
    memory_dtype,
    record,
)
from war_gym.engine.views import write_view
from war_gym.engine.watched import advance, is_forced, place_card, start

SHAPING_SCALE = 5.0
HOT_GAME_BYTES = dict(game_dtype(SHAPES[0]).fields or {})["face_up"][1] + LANES
HOT_MEMORY_BYTES = memory_dtype(SHAPES[0]).itemsize

# Where an episode stands between calls.
UNDEALT, OPENING, READY, MOVING, OVER = range(5)
SLOT = record(stage=np.int64, next_number=np.int64, strength=np.int64, dealt_strength=np.int64)
PLAN = record(
    seed=np.int64,
    sight=np.int64,
    free=np.bool_,
    shaped=np.bool_,
    limit_is_draw=np.bool_,
    redeal_at_once=np.bool_,
)
# Why `step` is called: to take actions, to deal the UNDEALT, or to go on after opponents answered.
ACT, RESET, RESUME = range(3)
# The rows of its `flags` and of its `counts`.
TERMINATED, TRUNCATED, WON = range(3)
ROUNDS, WARS, FINAL_ROUNDS, FINAL_WARS = range(4)


@kernel
def step(
    games: Array,
    memories: Array,
    setups: Array,
    scratch: Array,
    slots: Array,
    plans: Array,
    pool: Array,
    call: int,
    actions: Array,
    views: Array,
    final_views: Array,
    rewards: Array,
    flags: Array,
    counts: Array,
) -> int:
    """Take every episode as far as it can go. Return how many wait for an opponent's answer.

    `pool` holds the strategy of each opponent that can be drawn.
    """
    setup, plan, held = setups[0], plans[0], 0
    for index in range(len(games)):
        # A big batch outgrows the cache, and each game is too little work to hide the misses.
        prefetch(games, index + 2, HOT_GAME_BYTES)
        prefetch(memories, index + 2, HOT_MEMORY_BYTES * (memories.shape[1] > 0))
        game, minds, slot = games[index], memories[index], slots[index]
        stage, strategy = slot.stage, ASK
        if call == RESUME and stage in (READY, OVER):
            continue
        if call == ACT:
            stage = UNDEALT if stage == OVER else MOVING
            if not plan.free:
                strategy = actions[index]
            elif stage == MOVING and game.status == WAITING and game.taker == 0:
                place_card(game, minds, setup, actions[index])
        while True:
            if stage == UNDEALT:
                _begin(game, minds, setup, plan.seed, slot.next_number, pool)
                slot.next_number += len(games)
                if plan.shaped:
                    slot.strength = _own_strength(game, setup)
                    slot.dealt_strength = _dealt_strength(game, setup)
                stage, strategy = OPENING, ASK
            advance(game, minds, setup, strategy)
            asked = game.status == WAITING
            if asked and game.taker != 0:
                held += 1
                break
            if asked and plan.free and is_forced(game):
                strategy = SMF
                continue
            if stage == MOVING:
                if plan.shaped:
                    gain = _own_strength(game, setup) - slot.strength
                    rewards[index] = SHAPING_SCALE * gain / slot.dealt_strength
                    slot.strength += gain
                if not asked:
                    result = _result(game, setup)
                    truncated = game.status == LIMIT and not plan.limit_is_draw
                    flags[TERMINATED, index], flags[TRUNCATED, index] = not truncated, truncated
                    flags[WON, index] = result > 0
                    counts[FINAL_ROUNDS, index], counts[FINAL_WARS, index] = game.rounds, game.wars
                    if not plan.shaped:
                        rewards[index] = result
                    stage = UNDEALT if plan.redeal_at_once else OVER
            out = final_views[index] if stage == UNDEALT else views[index]
            write_view(out, game, minds, setup, scratch, 0, plan.sight, plan.free)
            if stage != UNDEALT:
                counts[ROUNDS, index], counts[WARS, index] = game.rounds, game.wars
                stage = OVER if stage == OVER else READY
                break
        slot.stage = stage
    return held


@compiled
def _begin(game: Game, memories: Array, setup: Setup, seed: int, number: int, pool: Array) -> None:
    start(game, memories, setup, seed, number)
    game.strategy[0] = ASK
    for seat in range(1, seat_count(game, setup)):
        game.player[seat] = below(draw(game.key, SEATING, seat), len(pool))
        game.strategy[seat] = pool[game.player[seat]]


@compiled
def _own_strength(game: Game, setup: Setup) -> int:
    """The strength of seat 0's deck, and of the pot that waits for it."""
    strength = deck_value(game, 0, setup.strength)
    for index in range(pot_waiting(game)):
        strength += setup.strength[game.pot[index]]
    return strength


@compiled
def _dealt_strength(game: Game, setup: Setup) -> int:
    strength = 0
    for seat in range(seat_count(game, setup)):
        strength += deck_value(game, seat, setup.strength)
    return strength


@inlined
def _result(game: Game, setup: Setup) -> int:
    if game.size[0] == 0:
        return -1
    for seat in range(1, seat_count(game, setup)):
        if game.size[seat]:
            return 0
    return 1
