"""Wrong edits of answers/07.cpp. The wrong answers are model-written."""

QUICK = 2

SETTLE_IN_SET = "settle(timer.index, {timer.due, &timer});"

MISTAKES = [
    ("earlier than its parent", "(index - 1) / 2", "index / 2"),
    ("the thread of a cancelled timer is woken", "if (!cancelled) wake", "wake"),
    ("earlier than its parent", "heap_[child].due < heap_[best].due",
     "heap_[child].due < entry.due"),
    ("from past the end of the heap", "child < heap_.size()", "child <= heap_.size()"),
    ("earlier than its parent", "child < heap_.size()", "child + 1 < heap_.size()"),
    ("has `index`", "heap_[index].timer->index = index;", ""),
    ("has `index` -1", "entry.timer->index = index;", ""),
    ("ties with its parent", "heap_[parent].due < entry.due",
     "heap_[parent].due.deadline <= entry.due.deadline"),
    ("ties have no order", "++last_order_", "last_order_"),
    ("`timers_set_`", "++timers_set_;", ""),
    ("one timer has two entries", "if (timer.index == Timer::nowhere)", "if (true)"),
    ("after set, entry 1 is due at 30", SETTLE_IN_SET, ""),
    ("would oversleep", "  }\n  " + SETTLE_IN_SET, SETTLE_IN_SET + "}"),
    ('should wake "A", but woke ""', "<= time", "< time"),
    ("not woken with Cause::timer", ", Cause::timer)", ")"),
    ("deals with each entry that is due, and returns", "remove(timer);", ""),
    ("at the time of its stale entry", "      continue;\n", ""),
    ("due behind a stale entry is not woken", "continue;", "return;"),
    ("removed because its entry was stale", "settle(0, {timer.due, &timer});", "remove(timer);"),
    ("a stale entry must move", "timer.due != heap_[0].due", "timer.due.deadline > time"),
    ("a left child that has no right sibling", "child < heap_.size()",
     "2 * index + 2 < heap_.size()"),
    ("must be of whole `Due`s", "heap_[child].due < heap_[best].due",
     "(best == index ? heap_[child].due < entry.due"
     " : heap_[child].due.deadline < heap_[best].due.deadline)"),
    ("`remove` subtracts one already", "remove(timer);", "remove(timer), --timers_set_;"),
]
