# Keeps hold of the clients' process and both State Threads workers, and stops at the first reply.
set args state-threads
set detach-on-fork off
set schedule-multiple on
set print inferior-events off
set print symbol-loading off
handle SIGTERM nostop noprint pass
break answer
run
echo \nOne of the two workers is about to answer. Try:\n
echo \  info inferiors    the three processes: the clients, and a worker for each core\n
echo \  weft threads      this worker's threads\n
echo \  inferior 2        change to a worker (2 or 3), and look at its threads: it has its own\n
echo \  backtrace         one connection's stack\n
echo \  continue          go on to the next reply, in either worker\n
