"""The milestones, and the functions of st.h that each adds."""

from dataclasses import dataclass

from course import markdown
from course.project import HANDOUT
from course.symbols import read_source


@dataclass(frozen=True)
class Milestone:
    """Its checks and its hints are in the folder whose name starts with its number."""

    number: int
    title: str
    functions: tuple[str, ...]

    def hints(self) -> list[str]:
        """Gentlest first."""
        [page] = HANDOUT.glob(f"{self.number}_*/hints.md")
        return markdown.sections(read_source(page))


MILESTONES = (
    Milestone(1, "Threads", ("st_init", "st_thread_create", "st_thread_self", "st_thread_yield")),
    Milestone(2, "Guarded stacks and exit", ("st_thread_exit",)),
    Milestone(3, "Sleep and the idle thread", ("st_utime", "st_usleep")),
    Milestone(4, "Conditions, mutexes and join", (
        "st_cond_new", "st_cond_destroy", "st_cond_wait", "st_cond_timedwait", "st_cond_signal",
        "st_cond_broadcast", "st_mutex_new", "st_mutex_destroy", "st_mutex_lock",
        "st_mutex_unlock", "st_thread_join")),
    Milestone(5, "epoll", ("st_netfd_open", "st_netfd_fileno", "st_netfd_close", "st_netfd_poll")),
    Milestone(6, "Sockets that look blocking", ("st_read", "st_write", "st_accept", "st_connect")),
)
