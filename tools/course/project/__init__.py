"""Grades and runs a learner's own kernel. steps/project/README.md is the handout.

    grader = Grader(Toolchain(build), seed=2027)
    for result in grader.grade(Kernel.in_folder(folder)):
        print(result.check.name, result.points, result.check.points, result.diagnosis)
"""

from course.grader import ROOT

HANDOUT = ROOT / "steps/project"

# A handout for a class leaves this out, and each held_back.cpp. The rest works without them.
REFERENCE = HANDOUT / "reference"
