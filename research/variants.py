"""What ablate.py trains: arguments of `perfcast train`, in groups.

Each variant is compared with the first of its group. A later argument overrides an earlier one.
{model} and {embeddings} stand for those options of ablate.py. A variant with another seed shows
how far apart two runs fall by chance.
"""

from typing import NamedTuple


class Group(NamedTuple):
    common: str
    variants: dict[str, str]
    programs: tuple[str, ...] = ()  # if any, only their labels are used


SMALL = "--source-only --width 32 --epochs 6 --max-nodes 1000"
PAPER = "--paper-embedding --line-weight 0 --interval-weight 0 --cost-weight 0 --idle 0"
PLAIN = (
    "--layers 2 --steps 2 --token-dropout 0.5 --dropout 0.1 --learning-rate 0.003 "
    "--weight-decay 0.05 --stalled-weight 1"
)
SHIPPED = (  # as in scripts/train-forecast
    "--width 32 --without source --stalled-weight 1.5 --cost-weight 2 --idle 1 "
    "--compiled-members 2 --compiled-layers 1 --compiled-steps 2 --compiled-epochs 12 "
    "--compiled-weight-decay 0.3"
)
NO_NCS = "--without next-token"
NO_DFG = "--without next-use --without compute-from"
NO_CFG = "--without must-execute --without may-execute"

GROUPS = {
    "edges": Group(
        f"{SMALL} {PAPER} {PLAIN} --split random",
        {
            "full-graph": "",
            "ast": f"{NO_NCS} {NO_DFG} {NO_CFG}",
            "ast+ncs": f"{NO_DFG} {NO_CFG}",
            "ast+ncs+cfg": NO_DFG,
            "ast+ncs+dfg": NO_CFG,
            "ast+cfg+dfg": NO_NCS,
            "full-graph-seed-2": "--seed 2",
        },
    ),
    "source": Group(
        SMALL,
        {
            "hints": "",
            "no-hints": "--paper-embedding",
            "no-lines": "--line-weight 0",
            "no-own-programs": "--own-weight 0",
            "teacher": "--teacher {model} --idle 1",
            "borrowed-vocabulary": "--vocabulary {embeddings}",
            "borrowed-embeddings": "--init-embeddings {embeddings}",
            "hints-seed-2": "--seed 2",
        },
    ),
    "compiled": Group(
        f"{SHIPPED} --keep-source {{model}} --keep-facts {{model}}",
        {
            "shipped": "",
            "without-facts": "--without facts",
            "without-program": "--without program",
            "without-facts-or-program": "--without facts --without program",
            "without-machine": "--without machine",
            "without-context": "--without context",
            "one-member": "--compiled-members 1",
            "six-members": "--compiled-members 6",
            "shipped-seed-2": "--seed 2",
            "without-replay": "--without replay",
        },
    ),
    # Shows only that the paper's width trains. Validation reads every graph, whatever its size,
    # so this takes the labels of one small program.
    "wide": Group(
        f"--source-only {PAPER} {PLAIN} --split random",
        {
            "width-768": "--width 768 --max-nodes 100 --epochs 3 --batch 2 --accumulation 1 "
            "--learning-rate 0.0002"
        },
        programs=("jansson",),
    ),
}
