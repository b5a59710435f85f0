"""Draws Acc@k against k, with a panel for each level."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from metrics import CURVE

# Dashes set the baselines apart where colours do not.
DASHES = [":", (0, (1, 3)), "--", "-.", (0, (6, 1, 1, 1, 1, 1)), (0, (2, 1)), (0, (7, 2))]
COLOURS = ["#777777", "#777777", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#d55e00"]
OURS = {"perfcast-source": "#0072b2", "perfcast": "#000000"}
STYLE = {"svg.fonttype": "none", "svg.hashsalt": "perfcast", "font.family": "sans-serif"}


def draw_curves(path: Path, curves: dict[str, dict[str, list[float]]]) -> None:
    """`curves` are by level and predictor. The same figures give the same file."""
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(9, 4.4), layout="constrained")
        panels = figure.subplots(1, len(curves), sharey=True, squeeze=False)[0]
        for panel, (level, own) in zip(panels, curves.items(), strict=True):
            for number, (name, curve) in enumerate(own.items()):
                at = number % len(DASHES)
                colour, dashes = (OURS[name], "-") if name in OURS else (COLOURS[at], DASHES[at])
                percents = [100 * value for value in curve]
                panel.plot(CURVE, percents, label=name, color=colour, linestyle=dashes)
            panel.set(title=f"-{level}", xlabel="k, in points", xlim=(0, CURVE[-1]), ylim=(0, 100))
            panel.grid(color="#e6e6e6")
        panels[0].set_ylabel("Acc@k, %")
        panels[-1].legend(loc="lower right", handlelength=3)
        figure.savefig(path, metadata={"Date": None, "Creator": None})
