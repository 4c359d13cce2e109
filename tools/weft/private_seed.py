"""The instructor's private seed, which varies the quizzes and the held-back checks."""

import argparse
import hashlib
import os


def seed_number(text: str) -> int:
    """Any word or phrase as 63 bits. The empty text gives 0, the seed that everybody has."""
    digest = hashlib.sha256(os.fsencode(text)).digest()
    return int.from_bytes(digest[:8], "big") >> 1 if text else 0


def add_option(parser: argparse.ArgumentParser, option: str, varies: str) -> None:
    """Its default comes from the environment, so that one setting serves every command."""
    parser.add_argument(option, type=seed_number, metavar="TEXT",
                        default=os.environ.get("WEFT_PRIVATE_SEED", ""),
                        help=f"a secret that varies {varies} (default: $WEFT_PRIVATE_SEED)")
