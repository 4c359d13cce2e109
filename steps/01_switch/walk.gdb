# Four stops on the way through the first switches. `continue` goes to the next.
tbreak switch_to
commands
  echo \nStop 1 of 4. main is about to switch to ping, which has never run.\n
  echo Its forged frame is waiting:  weft stack 2\n
  echo `continue` goes to the next stop.\n
end

tbreak ping
commands
  echo \nStop 2 of 4. ping has started, though nobody called it.\n
  echo Try:  backtrace,  print &round,  print &stacks[2]\n
end

# Finds the instruction by its comment, so that this works on either processor.
pipe list weft_switch | cat >/dev/null
pipe forward-search the stack pointer = \*to | cat >/dev/null
eval "tbreak %d if switches == 3", $_
commands
  echo \nStop 3 of 4. pong's registers are saved. The next instruction is the switch itself.\n
  echo Try:  backtrace,  stepi,  backtrace\n
end

tbreak switch_to if next == 1
commands
  echo \nStop 4 of 4. ping is about to go back to main. The other two are frozen in weft_switch.\n
  echo Try:  weft threads,  weft bt 3\n
end

run
