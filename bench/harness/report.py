"""Markdown and SVG for the results."""

import math
from dataclasses import dataclass, field
from html import escape
from statistics import median


@dataclass(frozen=True)
class Section:
    title: str
    body: str
    notes: str = ""
    bars: dict[str, float] = field(default_factory=dict)
    """For the chart: how many times better than the peer Cortex is at each piece of work."""

    def markdown(self) -> str:
        return "\n\n".join(part for part in (f"## {self.title}", self.body.strip(), self.notes) if part) + "\n"


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def _figure(value: float) -> str:
    """Three significant digits, or all the whole ones."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def duration(seconds: float) -> str:
    for unit, scale in (("s", 1), ("ms", 1e-3)):
        if seconds >= scale:
            return f"{_figure(seconds / scale)} {unit}"
    return f"{_figure(seconds * 1e6)} µs"


def spread(seconds: list[float]) -> str:
    """The median and the 99th percentile by nearest rank, which of 100 values or fewer is about the largest."""
    p99 = sorted(seconds)[math.ceil(0.99 * len(seconds)) - 1]
    return f"{duration(median(seconds))} / {duration(p99)}"


def times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 100 else f"{ratio:.1f}×"


def chart(bars: dict[str, float]) -> str:
    """Draws ratios on a logarithmic axis, as bars that start from 1."""
    left, width, top, pitch = 400, 340, 48, 26
    low = min(0, math.floor(math.log10(min(bars.values()))))
    high = max(1, math.ceil(math.log10(max(bars.values()))))
    bottom = top + pitch * len(bars)

    def x(ratio: float) -> float:
        return round(left + width * (math.log10(ratio) - low) / (high - low), 1)

    parts = [
        (f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {left + width + 70} {bottom + 32}" '
        'font-family="system-ui, sans-serif" font-size="13" fill="#1f2328" role="img">'),
        "<title>How many times better Cortex is than the peer named</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        '<text x="16" y="26" font-size="15" font-weight="600">Cortex beside its peers: times better, by medians (log scale)</text>',
    ]
    for power in range(low, high + 1):
        at = x(10**power)
        parts.append(f'<path d="M{at} {top - 4}V{bottom}" stroke="{"#57606a" if power == 0 else "#d8dee4"}"/>')
        parts.append(f'<text x="{at}" y="{bottom + 18}" text-anchor="middle" fill="#57606a">{10**power:,}×</text>')
    for i, (label, ratio) in enumerate(bars.items()):
        y = top + pitch * i
        start, end = sorted((x(1), x(ratio)))
        colour = "#2f6fb5" if ratio >= 1 else "#c4552d"
        parts.append(f'<text x="{left - 10}" y="{y + 14}" text-anchor="end">{escape(label)}</text>')
        parts.append(f'<rect x="{start}" y="{y + 1}" width="{end - start:.1f}" height="17" fill="{colour}"/>')
        parts.append(f'<text x="{end + 6}" y="{y + 14}">{times(ratio)}</text>')
    return "\n".join([*parts, "</svg>\n"])
