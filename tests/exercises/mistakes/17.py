"""Wrong edits of answers/17.c. The wrong answers are model-written."""

QUICK = 2

GETTERS, PUTTERS = "broadcast(&b->moved);  // for getters", "broadcast(&b->moved);  // for putters"
AWAIT_ITEM = "while (b->puts == b->gets) pthread_cond_wait(&b->moved, &b->lock);"

MISTAKES = [
    ("buffer_get returns", "while (b->puts == b->gets)", "if (b->puts == b->gets)"),
    ("buffer_get returns, although", AWAIT_ITEM, ""),
    ("deadlocks", GETTERS, "signal(&b->moved);", PUTTERS, "signal(&b->moved);"),
    ("goes on running", AWAIT_ITEM, "while (b->puts == b->gets) "
     "pthread_mutex_unlock(&b->lock), pthread_mutex_lock(&b->lock);"),
    ("buffer_put returns, although", "b->gets == b->capacity", "b->gets > b->capacity"),
    ("the oldest item", "b->items[b->gets++ % b->capacity]", "b->items[--b->puts % b->capacity]"),
    ("before all three have come", "  pass(b, &b->out, -1, 0);", "",
     "b->inside == last", "b->inside % last == 0"),
    ("poisoned", "pass(b, &b->out, -1, 0);", "pthread_barrier_wait(NULL);"),
    ("past the end", "capacity * sizeof(int)", "capacity"),
    ("deadlocks", "b->inside += step;", "static int inside; b->inside = inside += step;"),
    ("deadlocks", "struct buffer {", "static pthread_cond_t filled;\nstruct buffer {", AWAIT_ITEM,
     AWAIT_ITEM.replace("b->moved", "filled"), GETTERS, "signal(&filled);"),
    ("a very large item", "int items[];", "short items[];"),
]
