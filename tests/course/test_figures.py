"""`make plot-NN` draws, and `make lessons` can redraw every figure."""

import shutil

from course.lesson import review


def test_plot(step, terminal):
    output, failed = terminal.type(f"$ make plot-{step.number}")
    assert not failed, "\n".join(output)
    picture = terminal.scratch / f"build/plots/{step.number}.png"
    assert picture.read_bytes().startswith(b"\x89PNG")


def test_update_leaves_a_true_lesson_as_it_is(step, tmp_path):
    copy = shutil.copytree(step.folder, tmp_path / "steps" / step.folder.name)
    for entry in [*step.folder.parents[1].iterdir(), *step.folder.parent.iterdir()]:
        link = tmp_path / entry.relative_to(step.folder.parents[1])
        if not link.exists():
            link.symlink_to(entry)
    assert review(copy / "README.md", step.build, update=True) == []
    assert (copy / "README.md").read_bytes() == (step.folder / "README.md").read_bytes()
