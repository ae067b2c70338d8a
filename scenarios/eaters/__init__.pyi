from .eater import Eater as Eater
from .game import FORAGER as FORAGER
from .game import Eaters as Eaters
from .turns import play as play
from .turns import take_turn as take_turn
