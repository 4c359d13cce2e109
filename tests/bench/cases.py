"""What `make bench` measures: each case is one run on Weft and one on what it is compared with."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Run:
    """A bench_* program with its arguments, whether it writes a trace, and its policy."""

    command: str
    traced: bool = False
    policy: str = "fifo"


@dataclass(frozen=True)
class Case:
    group: str
    name: str
    ours: Run
    peer_name: str
    peer: Run


def on_st(group: str, name: str, arguments: str, program: str = "st") -> Case:
    return Case(group, name, Run(f"{program} {arguments}"), "ST 1.9", Run(f"libst {arguments}"))


def on_floor(name: str, program: str, arguments: str) -> Case:
    return Case("I/O", name, Run(f"{program} {arguments}"), "bare epoll", Run(f"floor {arguments}"))


def on_fiber(name: str, arguments: str) -> Case:
    return Case("C++ API", name, Run(f"cpp {arguments}"), "Boost.Fiber", Run(f"fiber {arguments}"))


def on_switch(peer_name: str, arguments: str) -> Case:
    ours = Run("switches weft 20000000 1")
    return Case("The bare switch", "switch", ours, peer_name, Run(f"switches {arguments}"))


def on_coroutines(name: str, workload: str, width: int) -> Case:
    ours = Run(f"coroutines {workload} 4000000 {width}")
    peer = Run("switches boost-round-trip 10000000 1")
    return Case("Resume and yield", name, ours, "Boost.Context round trip", peer)


def traced(name: str, arguments: str) -> Case:
    command = f"st {arguments}"
    return Case("Tracing", name, Run(command, traced=True), "tracing off", Run(command))


def under(policy: str, threads: int) -> Case:
    command = f"cpp yield 5000000 {threads}"
    return Case("Policies: a yield", f"{policy}, {threads:,} threads", Run(command, policy=policy),
                "fifo", Run(command))


CORE = "st.h"
WIDER = "st.h, other shapes"
CASES = [
    *(on_st(CORE, f"ring, {n:,} threads", f"ring 5000000 {n}") for n in (2, 100, 10_000)),
    *(on_st(CORE, f"timed, {n:,} threads", f"timed 2000000 {n}") for n in (100, 10_000)),
    on_st(CORE, "spawn", "spawn 3000000 1"),
    on_st(CORE, "nap, 1,000 threads", "nap 3000000 1000"),
    on_st(CORE, "burst, 50,000 threads", "burst 50000 50000"),
    on_st(WIDER, "ring, 100,000 threads", "ring 10000000 100000"),
    on_st(WIDER, "timed, 100,000 threads", "timed 3000000 100000"),
    on_st(WIDER, "ring, 100 threads, libweft.so", "ring 5000000 100", "st_shared"),
    on_st(WIDER, "random deadlines, 1,000 threads", "deadlines 2000000 1000"),
    on_st(WIDER, "contended mutex, 100 threads", "mutex 5000000 100"),
    on_st(WIDER, "producers and consumers, 100", "queue 2000000 100"),
    on_st(WIDER, "waves of 500 threads", "burst 500000 500"),
    on_st(WIDER, "waves of 5,000 threads", "burst 100000 5000"),
    on_st(WIDER, "waves of 50,000 threads", "burst 1000000 50000"),
    on_st(WIDER, "TCP echo, 100 pairs", "echo 30000 100"),
    on_st(WIDER, "UDP echo, 10 pairs", "udp 30000 10"),
    on_st(WIDER, "1 MiB writes", "bulk 1000 1"),
    on_st(WIDER, "connection churn, 10 at once", "churn 6000 10"),
    on_st(WIDER, "1,000 threads in accept", "herd 300 1000"),
    on_floor("echo, 1 pair", "st", "echo 40000 1"),
    on_floor("echo, 100 pairs", "st", "echo 40000 100"),
    on_floor("echo, 4,000 pairs", "st", "echo 120000 4000"),
    on_floor("echo, 100 pairs, C++ API", "cpp", "echo 40000 100"),
    on_floor("echo, 100 pairs, hooked read and write", "coroutines", "echo 40000 100"),
    Case("I/O", "echo, 1 pair beside 4,000 silent", Run("st crowd 40000 4000"),
         "1 pair alone", Run("st echo 40000 1")),
    Case("I/O", "1,000 threads in accept", Run("st herd 4000 1000"),
         "1 thread in accept", Run("st herd 4000 1")),
    on_switch("Boost.Context", "boost 20000000 1"),
    on_switch("swapcontext", "swapcontext 500000 1"),
    on_switch("kernel threads", "pthread 100000 1"),
    on_fiber("yield, 2 threads", "yield 5000000 2"),
    on_fiber("yield, 100 threads", "yield 5000000 100"),
    on_fiber("spawn and join", "spawn 1000000 1"),
    on_fiber("contended mutex, 100 threads", "mutex 2000000 100"),
    on_coroutines("private stacks, co_routine.h", "private", 2),
    on_coroutines("private stacks, C++ API", "private-cpp", 2),
    on_coroutines("shared stack, 2, co_routine.h", "shared", 2),
    on_coroutines("shared stack, 1,000,000, co_routine.h", "shared", 1_000_000),
    on_coroutines("shared stack, 2, C++ API", "shared-cpp", 2),
    *(under(policy, threads) for threads in (100, 100_000)
      for policy in ("rr", "priority", "mlfq", "fair", "random")),
    Case("Tracing", "off: ring, 100 threads", Run("st ring 5000000 100"),
         "compiled out", Run("st_untraced ring 5000000 100")),
    traced("on: ring, 100 threads (3 events each)", "ring 10000000 100"),
    traced("on: echo, 100 pairs", "echo 40000 100"),
]

COROUTINE_COUNTS = (1_000_000, 10_000_000)
