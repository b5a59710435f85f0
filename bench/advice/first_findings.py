#!/usr/bin/env python3
"""Prints the first finding of each slow program beside its known line and cause.

FOLDER is that of bench/clock/puzzles.py, whose expected.tsv also has a `line` and a `cause`.
Exits with 1 if a line differs. The causes are in prose, and are for the reader to compare.
"""

import csv
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "clock"))

from puzzles import build
from trial import ranked_findings
from workloads import absolute, options


def main() -> int:
    parser = options(__doc__)
    parser.add_argument("folder", type=absolute)
    arguments = parser.parse_args()
    with (arguments.folder / "expected.tsv").open(newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    rows = [row for row in rows if row["case"].startswith(tuple(arguments.only or [""]))]
    right = 0
    for row in rows:
        slow = build(arguments, row["case"], "slow")
        report = slow.folder / f"{slow.name}.json"
        slow.run(
            [str(arguments.perfcast), "measure", "--backend=simulated", "-o", str(report), "--"]
        )
        ranked = ranked_findings(report)
        first = ranked[0][1] if ranked else {"line": 0, "rule": "no finding"}
        right += first["line"] == int(row["line"])
        print(
            f"{row['case']:20} {first['line']:3} {first['rule']:20} {row['line']:>3} {row['cause']}"
        )
    print(f"of {len(rows)}: {right} on the right line")
    return int(right < len(rows))


if __name__ == "__main__":
    sys.exit(main())
