# Stops at each turn of the idle thread.
break take_idle_turn
run
echo \nEvery bell is asleep, so the idle thread runs. Try:\n
echo \  weft queues     the sleepers, by deadline\n
echo \  backtrace       the idle thread's own stack\n
echo \  finish          let it take this turn, then look at the queues again\n
echo \  continue        go on to its next turn\n
