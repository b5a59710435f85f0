#!/usr/bin/env python3
"""Fetches the tokenizer and the embeddings that the paper starts from, or else their nearest kin.

usage: research/fetch_embeddings.py DIR

DIR is then for `perfcast train --init-embeddings DIR`, or `--vocabulary DIR`.
Prints the model's name.
"""

import argparse
import shutil
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError

# UniXcoder has RoBERTa's architecture and kind of tokenizer, but learned from code.
MODELS = ["microsoft/unixcoder-base", "FacebookAI/roberta-base"]
FILES = ["model.safetensors", "vocab.json", "merges.txt"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, metavar="DIR")
    folder = parser.parse_args().folder
    for model in MODELS:
        try:
            # All are fetched before any is copied, so that DIR never mixes two models.
            paths = [hf_hub_download(model, name) for name in FILES]
        except (OSError, EntryNotFoundError) as error:
            print(f"{model}: {str(error).strip().splitlines()[0]}", file=sys.stderr)
            continue
        folder.mkdir(parents=True, exist_ok=True)
        for name, path in zip(FILES, paths, strict=True):
            shutil.copyfile(path, folder / name)
        print(model)
        return 0
    print(f"error: no model could be fetched; put {', '.join(FILES)} in {folder}", file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())
