"""Wrong edits of answers/02.cpp. The wrong answers are model-written."""

QUICK = 6

# Not yet a mistake: the answer with a count of endings for each number.
COUNTED = ("int awaited[max_threads];", "int awaited[max_threads], endings[max_threads];",
           "void end_thread() {", "void end_thread() { ++endings[current];",
           "awaited[current] = n;", "const int seen = endings[n];",
           "awaited[current] != 0", "endings[n] == seen")

MISTAKES = [
    ("the stack is misaligned by 8 at the thread's entry", "top - 32", "top - 8"),
    ("end_thread returns to its caller without a switch", "false;\n  yield();", "false;"),
    ("skips the trampoline", "= weft_thread_start", "= (void (*)())function"),
    ("a later thread that was given the same number", "awaited[current] != 0", "threads[n].alive"),
    ("the frame lies above `top`", "top - 32 - sizeof frame", "top"),
    ("does not get its argument", "frame.argument = argument;", ""),
    ("returns into nothing", "frame.return_address = weft_thread_start;", ""),
    ("`function`, which is not set", "frame.function = function;", ""),
    ("float mode", "weft::store_float_mode(frame.float_mode);", ""),
    ("is still true, so the thread is picked again", "threads[current].alive = false;", ""),
    ("not straight to main", "false;\n  yield();", "false; switch_to(1);"),
    ("end_thread returns to its caller", "false;\n  yield();", "false;", "  end_thread();",
     "  end_thread(); yield();"),
    ("returns before the thread has ended", "while (awaited", "if (awaited"),
    ("yields although its thread is not alive", "if (!threads[n].alive) return;", ""),
    ("round its loop without a yield", "!= 0) yield();",
     "!= 0) asm volatile(\"\");"),
    ("not one whose function returns", "  end_thread();",
     "  threads[current].alive = false; yield();"),
    ("should go on in that round, but the order was: ab", "n = 0;", "{ n = 0; break; }"),
    ("returns when thread 3 ends", "if (n == current) n = 0;", "n = 0;"),
    ("its own record of what it waits for", *COUNTED, "const int seen =",
     "static int seen; seen ="),
    ("wipes out what the first has yet to see", *COUNTED, "const int seen = endings[n];",
     "const int seen = endings[n] = 0;"),
    ("not the frame's address", "return memcpy(top - 32 - sizeof frame, &frame, sizeof frame);",
     "memcpy(top - sizeof frame, &frame, sizeof frame); return top;"),
    ("such as &argument", "frame.argument = argument", "frame.argument = &argument"),
    ("does not pass the thread's `name`", "self.function(self.name);",
     "self.function((const char*)argument);"),
    ("clears that too late", "threads[current].alive = false;\n  yield();",
     "yield(); threads[current].alive = false;"),
    ("not even `alive`", "while (awaited[current] != 0) yield();",
     "auto f=threads[n].name; while(threads[n].alive && threads[n].name==f) yield();"),
    ("passes over the others", "while (awaited[current] != 0) yield();",
     "while (awaited[current] != 0) switch_to(n);"),
]
