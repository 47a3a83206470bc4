"""The geometry of the charts. Marks are placed in a square of 100 by 100, which the page stretches to fit."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import linear_regression

_BAR_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 900, 3600, 7200, 21600, 43200, 86400, 604800, 2592000)
_MOST_BARS = 64
_LEAST_BARS = 24
_INTERVALS = 4  # between the ticks of a bar chart's axis


@dataclass(frozen=True, slots=True)
class Block:
    series: str
    at: int
    count: int
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True, slots=True)
class Timeline:
    """Stacked bars. The ticks of either axis are evenly spaced from end to end."""

    seconds: int  # of one bar
    times: list[int]
    counts: list[int]
    blocks: list[Block]


def timeline(events: Sequence[tuple[int, str, int]], order: Sequence[str], finest: int = 1) -> Timeline:
    """Each event is a time, a series and a count. `order` stacks the series from the bottom up."""
    first, last = min(events)[0], max(events)[0]
    fitting = (it for it in _BAR_SECONDS if it >= finest and last // it - first // it < _MOST_BARS)
    seconds = next(fitting, _BAR_SECONDS[-1])
    start = first - first % seconds
    bars = max(_LEAST_BARS, _INTERVALS * math.ceil(((last - start) // seconds + 1) / _INTERVALS))
    stacks: dict[int, dict[str, int]] = {}
    for at, series, count in events:
        stack = stacks.setdefault((at - start) // seconds, dict.fromkeys(order, 0))
        stack[series] += count
    step = _round_up(max(sum(stack.values()) for stack in stacks.values()) / _INTERVALS)
    blocks = [
        Block(series, start + bar * seconds, count, (bar + 0.1) * 100 / bars, top, 80 / bars, height)
        for bar, stack in stacks.items()
        for series, count, top, height in _stacked(stack, 100 / (step * _INTERVALS))
    ]
    ticks = range(_INTERVALS + 1)
    times = [start + tick * seconds * bars // _INTERVALS for tick in ticks]
    return Timeline(seconds, times, [tick * step for tick in ticks], blocks)


def _stacked(counts: Mapping[str, int], scale: float) -> list[tuple[str, int, float, float]]:
    top, blocks = 100.0, []
    for series, count in counts.items():
        if count:
            top -= count * scale
            blocks.append((series, count, top, count * scale))
    return blocks


def _round_up(value: float) -> int:
    power = 10 ** max(math.floor(math.log10(value)), 0)
    return next(power * digit for digit in (1, 2, 3, 4, 5, 6, 8, 10) if power * digit >= value)


@dataclass(frozen=True, slots=True)
class PowerLaw:
    """Points on log-log axes, and the line y = factor · x^exponent that fits them best."""

    factor: float
    exponent: float
    x_ticks: list[int]
    y_ticks: list[int]
    curve: str  # both as the points of an SVG polyline
    fit: str


def power_law(xs: Sequence[int], ys: Sequence[int], fit_from: int = 1) -> PowerLaw:
    """Least squares on the logarithms, where x ≥ `fit_from`. Space the points evenly in log x."""
    logs = [(math.log10(x), math.log10(y)) for x, y in zip(xs, ys, strict=True)]
    fitted = [point for point, x in zip(logs, xs, strict=True) if x >= fit_from]
    slope, intercept = linear_regression([x for x, _ in fitted], [y for _, y in fitted])
    across, up = (max(math.ceil(max(axis)), 1) for axis in zip(*logs, strict=True))

    def placed(points: list[tuple[float, float]]) -> str:
        return " ".join(f"{100 * x / across:.2f},{100 - 100 * y / up:.2f}" for x, y in points)

    line = [(x, intercept + slope * x) for x in (0, logs[-1][0])]
    x_ticks, y_ticks = ([10**power for power in range(decades + 1)] for decades in (across, up))
    return PowerLaw(10**intercept, slope, x_ticks, y_ticks, placed(logs), placed(line))
