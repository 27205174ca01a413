"""Puts a report, and its chart, between its markers in the docs."""

import re
import sys
from pathlib import Path

from . import ROOT
from .machine import processor_name
from .report import summary
from .suites import Report


def _draw(speedups: dict[str, float], title: str, path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "quant-ops"})
    figure = Figure(figsize=(8, 1.2 + 0.3 * len(speedups)), layout="constrained")
    axes = figure.subplots()
    colors = ["#3572a5" if ratio >= 1 else "#b4553f" for ratio in speedups.values()]
    bars = axes.barh(list(speedups), list(speedups.values()), color=colors)
    axes.bar_label(bars, fmt="%.2f×", padding=3)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel("speed of quant-ops over the fastest peer, exact or not")
    axes.set_title(title, fontsize=10)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def write(suite: str, threads: int, report: Report) -> None:
    key = suite if threads == 1 else f"{suite}-{threads}-threads"
    begin, end = f"<!-- benchmark: {key} -->", "<!-- end -->"
    pages = [page for page in (ROOT / "docs").glob("*.md") if begin in page.read_text()]
    if not pages:
        print(f"note: no page in docs/ has the marker {begin}", file=sys.stderr)
        return
    text = report.text
    if report.speedups and threads > 1:
        text = f"With {threads} threads, {summary(report.speedups)}."
    elif report.speedups and report.has_chart:
        (ROOT / "docs/charts").mkdir(exist_ok=True)
        _draw(report.speedups, f"{processor_name()}, one thread", ROOT / f"docs/charts/{key}.svg")
        text += f"\n\n![Speed-up over the fastest peer](charts/{key}.svg)"
    section = re.compile(f"{begin}.*?{end}", re.S)
    for page in pages:
        page.write_text(section.sub(lambda _: f"{begin}\n{text}\n{end}", page.read_text()))
