"""The exercises' grader and the bug gallery. They need a checkout; see docs/teaching.md."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
