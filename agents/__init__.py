"""The shipped agents. Installed as `war_gym_agents`, since another library owns `agents`."""
