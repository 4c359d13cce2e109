# Stops each time epoll reports a descriptor.
break Poller::dispatch
run
echo \nepoll has reported bob's socket to the idle thread. Try:\n
echo \  backtrace       how the idle thread got here\n
echo \  weft queues     each descriptor's waiters, and their deadlines\n
echo \  finish          let it wake bob, then look at the queues again\n
echo \  continue        go on to ann's socket\n
