"""The commands whose JSON is pinned, and the inputs that they read.

The inputs are made once, in a work folder, and every command runs there. So two checkouts that
share the folder ask about the same files under the same names. Delete it to take in new examples.
"""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "bench/explain"))

from files import PRAGMA  # noqa: E402
from pairs import SIDES, list_pairs  # noqa: E402

PROJECTS = "lua cmark lz4 kissfft libdivsufsort giflib potrace poa qrencode cjson".split()
PAIR_SETS = ["development", "validation", "second_validation"]
KERNELS = "tiles filters sparse orbits stack_machine ranking".split()
# Each is compared with itself, less some optimizations.
EDITED = ["giflib/O2/quantize.c", "qrencode/O2/mask.c", "lua/O2/src/ltable.c"]
EDITED += ["kissfft/O2/kiss_fft.c", "poa/O2/align_lpo2.c"]
SPEC = "programs/cmark/O2/test/spec.txt"
SCRIPT = "local t={} for i=1,12000 do t[i]=tostring(i*7919%10007) end table.sort(t)"
WORKLOADS = {
    "cmark": ["programs/cmark/{}/cmark", "--smart", SPEC],
    "lua": ["programs/lua/{}/lua", "-e", SCRIPT],
    "lz4": ["programs/lz4/{}/lz4", "-12", "-c", SPEC],
    "qrencode": ["programs/qrencode/{}/qrencode", "-v", "20", "-t", "SVG", "-o", "-", "pinned"],
}
SAVED_RUNS = ["cmark", "qrencode"]


@dataclass(frozen=True)
class Case:
    label: str
    arguments: list[str]
    is_quick: bool = False

    @property
    def name(self) -> str:
        return f"{self.arguments[0]}-{self.label.replace('/', '-')}"


def workload(name: str, level: str = "O2") -> list[str]:
    return ["--", *(word.replace("/{}/", f"/{level}/") for word in WORKLOADS[name])]


def build_of(project: str, level: str = "O2") -> list[str]:
    return ["-p", f"programs/{project}/{level}.commands.json"]


def make_inputs(perfcast: Path, work: Path) -> None:
    collect = [str(perfcast), "collect", "--work", str(work), "--until", "build", *PROJECTS]
    subprocess.run(collect, cwd=ROOT, check=True)
    for folder in ("examples", "corpus/kernels"):
        shutil.copytree(ROOT / folder, work / folder, dirs_exist_ok=True)
    shutil.copy(next(ROOT.glob("tests/*/data/rules.c")), work)
    for pair in list_pairs(work / "pairs", [f"{name}/*" for name in PAIR_SETS]):
        for side in SIDES:
            pair.source(side)
    for name in EDITED:
        old = work / "old" / name
        old.parent.mkdir(parents=True, exist_ok=True)
        old.write_bytes(PRAGMA + (work / "programs" / name).read_bytes())
    subprocess.run("gcc -O2 -g examples/demo.c -o demo".split(), cwd=work, check=True)
    for name in SAVED_RUNS:
        for level in ("O0", "O2"):
            measure = [str(perfcast), "measure", "--backend", "simulated"]
            measure += ["-o", f"{name}-{level}.json", *workload(name, level)]
            subprocess.run(measure, cwd=work, check=True, stdout=subprocess.DEVNULL)


def predict_cases() -> Iterator[Case]:
    for name in ("lua", "cmark", "lz4", "potrace"):
        arguments = ["predict", "--source-only", *build_of(name)]
        yield Case(f"{name}-source", arguments, name == "cmark")
    for name in ("lua", "kissfft", "giflib", "qrencode"):
        yield Case(name, ["predict", *build_of(name)], name == "kissfft")
    yield Case("cjson-O0", ["predict", *build_of("cjson", "O0")], True)
    yield Case("examples", ["predict", "examples", "--workload", "hpc", "--sort", "file"], True)


def explain_cases() -> Iterator[Case]:
    for name in ("lua", "cmark", "kissfft", "libdivsufsort", "giflib", "poa"):
        yield Case(name, ["explain", *build_of(name)], name in ("kissfft", "giflib"))
    yield Case("lz4", ["explain", "programs/lz4/O2/lib/xxhash.c", *build_of("lz4")])
    yield Case("qrencode-zen4", ["explain", "--cpu", "zen4", *build_of("qrencode")])
    yield Case("cjson-O0", ["explain", *build_of("cjson", "O0")])
    for name in PAIR_SETS:
        yield Case(name, ["explain", f"pairs/{name}"], name == "validation")
    own = ["explain", "examples/demo.c", "examples/tour.c", "rules.c"]
    for cpu in ("skylake-server", "golden-cove", "zen3", "zen4", "zen5"):
        yield Case(cpu, [*own, "--cpu", cpu], cpu in ("skylake-server", "zen5"))
    for label, facts in {"cached": "cached", "sizes": "predictable,width=100,*=5000"}.items():
        yield Case(f"assume-{label}", [*own, "--assume", facts], label == "sizes")
    yield Case("avx2", [*own, "--", "-O3", "-march=x86-64-v3"])
    yield Case("clang", [*own, "--cc", "clang"])


def diff_cases(work: Path) -> Iterator[Case]:
    for folder in sorted(path.relative_to(work) for path in work.glob("pairs/*/*")):
        arguments = ["diff", *(f"{folder}/{side}.c" for side in SIDES)]
        yield Case(str(folder), arguments, folder.match("development/[a-m]*"))
    for name in EDITED:
        arguments = ["diff", f"old/{name}", f"programs/{name}", *build_of(name.split("/")[0])]
        yield Case(name, arguments, name == EDITED[0])
    backwards = [f"pairs/development/column_totals/{side}.c" for side in reversed(SIDES)]
    yield Case("assume", ["diff", *backwards, "--cpu", "zen4", "--assume", "*=300"], True)
    for name in SAVED_RUNS:
        yield Case(f"{name}-runs", ["diff", f"{name}-O0.json", f"{name}-O2.json"], True)
    yield Case("other-program", ["diff", *(f"{name}-O2.json" for name in SAVED_RUNS)], True)


def flags_cases() -> Iterator[Case]:
    for name in KERNELS:
        yield Case(name, ["flags", f"corpus/kernels/{name}.c"], name == "tiles")
    for name in KERNELS[:2]:
        yield Case(f"{name}-paper", ["flags", "--paper", f"corpus/kernels/{name}.c"])
    fft = ["flags", "programs/kissfft/O2/kiss_fft.c", *build_of("kissfft")]
    yield Case("kissfft", fft)
    yield Case("kissfft-unsafe-math", [*fft, "--unsafe-math"])
    yield Case("kissfft-paper", [*fft, "--paper"], True)
    yield Case("cjson", ["flags", *build_of("cjson")])


def measure_cases() -> Iterator[Case]:
    measure = ["measure", "--backend", "simulated"]
    for name in ("lua", "lz4"):
        yield Case(name, [*measure, *workload(name)], name == "lua")
    yield Case("demo", [*measure, "--", "./demo"])
    yield Case("cmark-full", [*measure, "--full", *workload("cmark")])
    yield Case("qrencode-zen4", [*measure, "--full", "--cpu", "zen4", *workload("qrencode")])
    inside = ["--function", "cmark_render_html", "--no-inline"]
    yield Case("cmark-function", [*measure, *inside, *workload("cmark")])


def list_cases(work: Path) -> list[Case]:
    return [*predict_cases(), *explain_cases(), *diff_cases(work), *flags_cases(), *measure_cases()]
