"""How the engine is compiled. Nothing here knows the game."""
