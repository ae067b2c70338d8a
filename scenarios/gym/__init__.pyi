from .environment import SokobanEnv as SokobanEnv
from .world import GymWorld as GymWorld
