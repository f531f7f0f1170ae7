"""A strategy of your own: python -m war_gym.evaluate --players agents/example.py:just_enough"""

from war_gym import Turn


def just_enough(turn: Turn) -> list[int]:
    """Beat each card that lies opposite the pot's new place, with as low a card as will do."""
    cards, order = sorted(turn.pot), []
    for rival in turn.decks[1][len(turn.decks[0]) :][: len(cards)]:
        order.append(next((card for card in cards if card > (rival or 8)), cards[0]))
        cards.remove(order[-1])
    return order + cards[::-1]
