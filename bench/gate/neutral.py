"""Changes that move a project's code and data about, and leave its work as it was."""

import json
import random
import re
from dataclasses import dataclass
from pathlib import Path

from cachegrind import run_cachegrind
from suite import Project, output_of, padding

PADDINGS = (16, 0), (1072, 0), (5024, 40), (0, 2200)  # bytes of code, and of each kind of data
COLD_STATEMENT = "{ static volatile int tally[9]; for (int i = 0; i < 9; i++) tally[i] += i; }"
# Another user's shell, on a host whose C library sees an older CPU.
ELSEWHERE = (
    ("NOTES", "x" * 1234),
    ("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-AVX2,-AVX,-ERMS,-BMI2,-AVX_Fast_Unaligned_Load"),
)


@dataclass(frozen=True)
class Link:
    """A version of a program, and where it runs."""

    words: tuple[str, ...]  # for the linker
    folder: str = ""
    variables: tuple[tuple[str, str], ...] = ()

    @staticmethod
    def of(project: Project, revision: str) -> "Link":
        return Link(tuple(map(str, project.build(revision))))


def defined_functions(program: Path) -> dict[str, tuple[Path, int]]:
    found = re.finditer(r" [Tt] (\w+)\t(.+):(\d+)", output_of(["nm", "-l", program]))
    return {each[1]: (Path(each[2]), int(each[3])) for each in found}


def rebuild(project: Project, revision: str, flags: str, places: list[tuple[Path, int]]) -> Link:
    """With a statement at the start of each function at those places, and more flags."""
    original = project.work / project.name / revision
    folder = original.with_name(f"{revision}-{'cold' if places else 'renamed'}")
    if not (folder / "done").exists():
        project.export(revision, folder)
        for file, line in places:
            path = folder / file.relative_to(original)
            lines = path.read_text(encoding="latin-1").split("\n")
            opening = next(i for i in range(line - 1, len(lines)) if "{" in lines[i])
            lines[opening] = lines[opening].replace("{", "{ " + COLD_STATEMENT, 1)
            path.write_text("\n".join(lines), encoding="latin-1")
        if not project.compile(folder, flags):
            raise RuntimeError(f"{folder} does not build")
        (folder / "done").touch()
    return Link(tuple(map(str, sorted(folder.glob("*.o")))))


def edits(project: Project, revision: str) -> dict[str, Link]:
    folder = project.work / project.name / revision
    kept = folder / "functions.json"
    if not kept.exists():
        counts = run_cachegrind(folder / "app", project.arguments(0), {})
        kept.write_text(json.dumps(counts["functions"]))
    counts = json.loads(kept.read_text())
    defined = defined_functions(folder / "app")
    own = [name for name in defined if defined[name][0].is_relative_to(folder) and name != "main"]
    hottest = sorted((name for name in own if name in counts), key=counts.__getitem__)[-3:]
    cold = [defined[name] for name in own if name not in counts]
    changes = {}
    if hottest:
        flags = " ".join(f"-D{name}=a_longer_name_for_{name}" for name in hottest)
        changes["renames"] = rebuild(project, revision, flags, [])
    if cold:
        changes["cold edits"] = rebuild(project, revision, "", cold[:: len(cold) // 3 + 1])
    return changes


def neutral_changes(project: Project) -> list[tuple[str, Link, Link]]:
    """Each is its kind, and the two versions. They are of the newest revision."""
    revision = next(each for each in reversed(project.revisions()) if project.build(each))
    base = Link.of(project, revision)
    shuffled = list(base.words)
    random.Random(project.name).shuffle(shuffled)
    changes = {
        f"padding of {code} and {data}": Link((str(padding(project.work, code, data)), *base.words))
        for code, data in PADDINGS
    }
    changes["objects reversed"] = Link(base.words[::-1])
    changes["objects shuffled"] = Link(tuple(shuffled))
    changes["sections sorted"] = Link(("-Wl,--sort-section=name", *base.words))
    changes["sections dropped"] = Link(("-Wl,--gc-sections", *base.words))
    changes["another folder and host"] = Link(base.words, "in/another/longer/folder", ELSEWHERE)
    changes |= edits(project, revision)
    kinds = {new: kind for kind, new in changes.items() if new != base}
    return [(kind, base, new) for new, kind in kinds.items()]
