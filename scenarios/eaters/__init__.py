"""A game after Soar's Eaters: agents roam a maze for food, through their input and output links."""

from scenarios.eaters.eater import Eater
from scenarios.eaters.game import FORAGER, Eaters
from scenarios.eaters.play import play, take_turn

__all__ = ["FORAGER", "Eater", "Eaters", "play", "take_turn"]
