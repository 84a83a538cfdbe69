"""Pgx's side of `benchmarks.arrays`, for a Python that has Pgx.

For each line on stdin it plays that many steps of random moves, and prints their CPU time and their time.
"""

import sys
import time
from typing import Any

import jax
import pgx
from pgx.experimental import auto_reset

COUNT = int(sys.argv[1])
game = pgx.make("connect_four")


def step_at_random(state: Any, key: Any) -> tuple[Any, Any]:
    key, for_actions, for_resets = jax.random.split(key, 3)
    actions = jax.random.categorical(for_actions, jax.numpy.log(state.legal_action_mask))
    step_all = jax.vmap(auto_reset(game.step, game.init))
    return step_all(state, actions, jax.random.split(for_resets, COUNT)), key


step, key = jax.jit(step_at_random), jax.random.PRNGKey(1)
state = jax.vmap(game.init)(jax.random.split(key, COUNT))
for line in sys.stdin:
    cpu, wall = time.process_time(), time.perf_counter()
    for _ in range(int(line)):
        state, key = step(state, key)
    jax.block_until_ready(state)
    print(time.process_time() - cpu, time.perf_counter() - wall, flush=True)
