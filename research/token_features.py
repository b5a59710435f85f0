"""Hand-made features of a function, from its tokens alone: its size, loops, branches, calls,
accesses and operators, in all and within loops."""

import math
import re
from collections import Counter

WORDS = {
    "loop": "for while do",
    "if": "if",
    "else": "else",
    "choice": "?",
    "switch": "switch",
    "case": "case default",
    "jump": "goto break continue",
    "return": "return",
    "logic": "&& || !",
    "equal": "== !=",
    "order": "< > <= >=",
    "assign": "=",
    "step": "++ --",
    "accumulate": "+= -=",
    "add": "+ -",
    "star": "* *=",
    "divide": "/ % /= %=",
    "shift": "<< >> <<= >>=",
    "bits": "& | ~ &= |=",
    "xor": "^ ^=",
    "index": "[",
    "arrow": "->",
    "member": ".",
    "statement": ";",
    "comma": ",",
    "real type": "float double",
    "byte type": "char uint8_t",
    "integer type": "int long short unsigned size_t uint32_t uint64_t",
    "qualifier": "static inline const register",
    "void": "void",
    "sizeof": "sizeof",
}
KIND_OF = {word: kind for kind, words in WORDS.items() for word in words.split()}
PATTERNS = {
    "real": re.compile(r"\d*\.\d|\d+\.|\d+[eE]"),
    "hexadecimal": re.compile(r"0[xX]"),
    "integer": re.compile(r"\d"),
    "string": re.compile(r'\w*"'),
    "character": re.compile(r"\w*'"),
    "name": re.compile(r"[A-Za-z_]"),
}
CALLS = {
    "allocation": re.compile(r"(?i)alloc|free"),
    "library": re.compile(r"^(__builtin_)?(mem|str)"),
    "mathematics": re.compile(r"^(sqrt|exp|log|pow|sin|cos|fabs|floor)f?$"),
}
KINDS = [*WORDS, *PATTERNS, *CALLS, "call", "indirect call", "chain", "nested index", "other"]


def kind_at(tokens: list[str], at: int) -> str:
    token = tokens[at]
    if token in KIND_OF:
        is_chain = token == "->" and tokens[at - 2] == "->"
        return "chain" if is_chain else KIND_OF[token]
    kind = next((kind for kind, pattern in PATTERNS.items() if pattern.match(token)), "other")
    if kind != "name" or tokens[at + 1 : at + 2] != ["("]:
        return kind
    if at > 0 and tokens[at - 1] in ("->", "."):
        return "indirect call"
    return next((kind for kind, pattern in CALLS.items() if pattern.search(token)), "call")


def loop_depths(tokens: list[str]) -> list[int]:
    """How many loops enclose each token. A loop lasts until a statement ends at its own level."""
    depths: list[int] = []
    loops: list[int] = []
    nesting = 0
    for at, token in enumerate(tokens):
        if token in ("for", "while", "do"):
            loops.append(nesting)
        depths.append(len(loops))
        nesting += (token in ("(", "{")) - (token in (")", "}"))
        if token in (";", "}") and tokens[at + 1 : at + 2] != ["else"]:
            while loops and loops[-1] >= nesting:
                loops.pop()
    return depths


def kinds_of(tokens: list[str]) -> list[str]:
    kinds, brackets = [], 0
    for at, token in enumerate(tokens):
        kinds.append("nested index" if token == "[" and brackets > 0 else kind_at(tokens, at))
        brackets += (token == "[") - (token == "]")
    return kinds


def token_features(tokens: list[str]) -> list[float]:
    body = tokens.index("{") if "{" in tokens else 0
    head, tokens = tokens[:body], tokens[body:]
    kinds, depths = kinds_of(tokens), loop_depths(tokens)
    counts = Counter(kinds)
    weighted = dict.fromkeys(KINDS, 0.0)  # as if each loop ran eight times
    for kind, depth in zip(kinds, depths, strict=True):
        weighted[kind] += 8 ** min(depth, 4)
    size, weight = max(len(tokens), 1), max(sum(weighted.values()), 1)
    deepest = max(depths, default=0)
    name = head[head.index("(") - 1] if "(" in head else None
    return [
        math.log(size),
        len(set(tokens)) / size,
        deepest,
        depths.count(deepest),
        1 - depths.count(0) / size,
        sum(token == name for token in tokens),
        *map(head.count, (",", "*", "static", "inline", "void", "double", "float", "char")),
        *(counts[kind] for kind in KINDS),
        *(weighted[kind] / weight for kind in KINDS),
    ]
