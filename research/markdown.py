"""Tables, and the forms of the figures in them."""

from collections.abc import Iterable, Sequence

from store import Json

SUMMARY = ["AbsoluteError", "Acc@5", "Acc@10"]


def print_table(title: str, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"### {title}\n")
    for row in (heads, ["---"] + ["---:"] * (len(heads) - 1), *rows):
        print("|", " | ".join(row), "|")
    print()


def summary_cells(summary: Json) -> list[str]:
    error, within_5, within_10 = summary["absolute_error"], summary["acc_5"], summary["acc_10"]
    return [f"{error:.4f}", f"{within_5:.1%}", f"{within_10:.1%}"]


def ratio_cell(ratio: Sequence[float]) -> str:
    return "{:.3f} ({:.3f} to {:.3f})".format(*ratio)


def contrast_cells(contrast: Json | None) -> list[str]:
    return [ratio_cell(contrast["ratio"]), f"{contrast['p']:.2g}"] if contrast else ["", ""]
