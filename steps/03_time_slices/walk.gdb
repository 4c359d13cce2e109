# Two stops: a tick, and an update about to be lost. `continue` goes to the next.

# A stop at every deposit would let a tick fall due each time. So choose the moment instead: hold
# the first thread in the middle of a deposit until its tick comes.
tbreak do_paperwork
commands
  silent
  tbreak on_tick
  commands
    echo \nStop 1 of 2. A tick has interrupted a deposit, and is about to switch threads.\n
    echo Try:  backtrace,  frame function deposit,  print seen\n
    echo `continue` goes to the next stop.\n
  end
  shell sleep 0.01
  continue
end

tbreak deposit_safely
commands
  echo \nStop 2 of 2. The careful threads have begun.\n
  echo Try:  tbreak on_tick,  continue,  backtrace.  Where do ticks land now?\n
end

run
