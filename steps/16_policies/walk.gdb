# Stops when mail, which arrives at 8 ms, is about to be ranked.
tbreak Shortest::rank if weft::virtual_time == 8000000
run
tbreak Shortest::preempts
echo \nmail has arrived, and the policy is asked for its rank. Try:\n
echo \  weft queues     mail has joined at the back, as in step 06\n
echo \  backtrace       whose stack the policy runs on\n
echo \  continue        to the next question that the policy is asked; look at the queue again\n
