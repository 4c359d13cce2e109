"""Grades and runs a learner's own kernel. steps/project/README.md is the handout.

    grader = Grader(Toolchain(build), seed=2027)
    for result in grader.grade(Kernel.in_folder(folder)):
        print(result.check.name, result.points, result.check.points, result.diagnosis)
"""

from course.grader import ROOT

HANDOUT = ROOT / "steps/project"

# What a copy of the tree for a class leaves out. Everything else works without them.
REFERENCE = HANDOUT / "reference"
HELD_BACK = sorted(HANDOUT.glob("*/held_back.cpp"))
