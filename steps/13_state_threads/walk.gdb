# Stops as main hands over, and then at each turn of the idle thread.
break st_thread_exit
break take_idle_turn
run
echo \nmain has created its threads, and is about to hand over. Try:\n
echo \  weft queues     four threads that have never run\n
echo \  continue        go on to the idle thread's turn, then look at the queues again\n
