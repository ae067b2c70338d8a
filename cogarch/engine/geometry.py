"""Soar's functions of headings and distances. North is 0 degrees, and east is 90."""

from __future__ import annotations

import math
from typing import Final

from cogarch.engine.arithmetic import as_float, as_integer, truncated
from memories.symbols import Real, Symbol

SOAR_PI: Final = 3.141592653589  # a little short, so due south is -179 degrees, as in Soar
EARTH_RADIUS: Final = 6371.0  # km


def compute_range(arguments: list[Symbol]) -> Symbol:
    """The distance between two points, truncated."""
    x, y, to_x, to_y = [as_float(argument) for argument in arguments]
    return truncated(math.hypot(to_x - x, to_y - y))


def compute_heading(arguments: list[Symbol]) -> Symbol:
    """Whole degrees clockwise from north, the direction of growing y."""
    x, y, to_x, to_y = [truncated(as_float(argument)) for argument in arguments]
    turned = SOAR_PI / 2 - math.atan2(to_y - y, to_x - x)
    radians = turned - 2 * SOAR_PI if turned > SOAR_PI else turned
    return int(radians * 180 / SOAR_PI)


def haversine(arguments: list[Symbol]) -> Symbol:
    """The kilometres between two places, each a latitude and a longitude in degrees."""
    angles = [as_float(each) * SOAR_PI / 180 for each in arguments]
    if not all(math.isfinite(angle) for angle in angles):
        return Real(math.nan)
    north, east, to_north, to_east = angles
    across = math.cos(north) * math.cos(to_north) * math.sin((to_east - east) / 2) ** 2
    half_chord = math.sqrt(min(1.0, max(0.0, math.sin((to_north - north) / 2) ** 2 + across)))
    return Real(2 * EARTH_RADIUS * math.asin(half_chord))


def extrapolate_x(arguments: list[Symbol]) -> Symbol:
    """Where x will be, given x, a heading, a speed and a time."""
    x, heading, speed, time = [as_integer(argument) for argument in arguments]
    return x + _rounded(speed * time * math.sin(heading * SOAR_PI / 180))


def extrapolate_y(arguments: list[Symbol]) -> Symbol:
    """Likewise for y, which here grows to the south."""
    y, heading, speed, time = [as_integer(argument) for argument in arguments]
    return y - _rounded(speed * time * math.cos(heading * SOAR_PI / 180))


def deviation(east: int, south: int, heading: int) -> tuple[float, int]:
    """How far an offset lies off a heading, in degrees, and then how far away it is."""
    bearing = 90 - math.atan2(0.0 - south, east) * 180 / SOAR_PI
    difference = abs(heading - (bearing + 360 if bearing < 0 else bearing))
    return 360 - difference if difference > 180 else difference, east * east + south * south


def _rounded(number: float) -> int:
    """Halves go away from zero, as in C."""
    return truncated(math.copysign(math.floor(abs(number) + 0.5), number))
