"""Plays one episode through OpenEnv's own client. Start `assayer lab serve` first."""

import sys

from openenv.core import GenericEnvClient

url = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8000"
plan = [
    {"intent": "run", "parameter": "rotational_transform", "direction": "increase", "magnitude": "medium"},
    {"intent": "run", "parameter": "triangularity_scale", "direction": "increase", "magnitude": "medium"},
    {"intent": "submit"},
]

with GenericEnvClient(base_url=url).sync() as env:
    print(env.reset(seed=0).observation["target_spec"])
    for action in plan:
        result = env.step(action)
        print(f"{result.reward:+.4f}", result.observation["summary"])
    print("return", env.state()["total_reward"])
