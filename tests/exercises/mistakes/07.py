"""Wrong edits of answers/07.cpp. The wrong answers are model-written."""

QUICK = 2

SETTLE_IN_SET = "settle(timer.index, {timer.due, &timer});"

MISTAKES = [
    ("not parent and child", "(index - 1) / 2", "index / 2"),
    ("the thread of a cancelled timer is woken", "if (!cancelled) wake", "wake"),
    ("earlier child must rise", "heap_[child].due < heap_[best].due",
     "heap_[child].due < entry.due"),
    ("from past the end of the heap", "child < heap_.size()", "child <= heap_.size()"),
    ("the last place is a child too", "child < heap_.size()", "child + 1 < heap_.size()"),
    ("has `index`", "heap_[index].timer->index = index;", ""),
    ("has `index` -1", "entry.timer->index = index;", ""),
    ("equal deadlines in the wrong order", "heap_[parent].due < entry.due",
     "heap_[parent].due.deadline <= entry.due.deadline"),
    ("ties have no order", "++last_order_", "last_order_"),
    ("`timers_set_`", "++timers_set_;", ""),
    ("one timer has two entries", "if (timer.index == Timer::nowhere)", "if (true)"),
    ("must be put in its place by settle", SETTLE_IN_SET, ""),
    ("would oversleep", "  }\n  " + SETTLE_IN_SET, SETTLE_IN_SET + "}"),
    ("due at exactly 20", "<= time", "< time"),
    ("not woken with Cause::timer", ", Cause::timer)", ")"),
    ("leaves its entry on top", "remove(timer);", ""),
    ("at the time of its stale entry", "      continue;\n", ""),
    ("with each new top", "continue;", "return;"),
    ("removed because its entry was stale", "settle(0, {timer.due, &timer});", "remove(timer);"),
    ("a stale entry must move", "timer.due != heap_[0].due", "timer.due.deadline > time"),
    ("left child that has no right sibling", "child < heap_.size()",
     "2 * index + 2 < heap_.size()"),
    ("the lower `order` is", "heap_[child].due < heap_[best].due",
     "(best == index ? heap_[child].due < entry.due"
     " : heap_[child].due.deadline < heap_[best].due.deadline)"),
    ("that expires counts down once", "remove(timer);", "remove(timer), --timers_set_;"),
    ("takes a parent for place 0", "while (index > 0)", "while (true)"),
    ("the hole's contents are no longer wanted", "  heap_[index] = entry;\n", ""),
    ("when the heap is empty", "!heap_.empty() && ", ""),
    ("only its `order` differs", "timer.due != heap_[0].due",
     "timer.due.deadline != heap_[0].due.deadline"),
    ("does not store the deadline", "timer.due = {deadline,", "timer.due = {int(deadline),"),
    ("a cancelled timer is not removed", "while (!heap_.empty()", "while (timers_set_ > 0"),
    ("later than its timer", "  settle(timer.index, {timer.due, &timer});",
     "if (timer.due < heap_[0].due || timer.due == heap_[timer.index].due)"
     "settle(timer.index, {timer.due, &timer});"),
    ("entry 0 is later than its timer", "  " + SETTLE_IN_SET,
     "if (timer.index > 0 || timer.due >= heap_[0].due)" + SETTLE_IN_SET),
    ("wakes a thread that is not due", "    Timer& timer = *heap_[0].timer;",
     "while (heap_.size() > 1 && heap_[0].timer->due.deadline == never) remove(*heap_[0].timer);"
     "Timer& timer = *heap_[0].timer;"),
    ("awake already", "if (!cancelled) wake",
     "if (timer.thread.state != State::parked) return; if (!cancelled) wake"),
]
