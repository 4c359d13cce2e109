# Three stops in the life of a thread. `continue` goes to the next.
tbreak yield
commands
  echo \nStop 1 of 3. Three threads exist, and none has run.\n
  echo Try:  print threads[2],  print *(weft::SavedFrame*)saved_sp[2]\n
  echo `continue` goes to the next stop.\n
end

tbreak spell
commands
  echo \nStop 2 of 3. The trampoline has started ant.\n
  echo Try:  backtrace\n
end

tbreak yield if !threads[current].alive
commands
  echo \nStop 3 of 3. ox has returned from its function. This yield is its last.\n
  echo Try:  backtrace,  print pick_next(),  weft threads\n
end

run
