# Finds a schedule that loses an update in one round, and stops at its preemption.
python
import subprocess, weft
program = gdb.current_progspace().filename
subprocess.run([weft.__path__[0] + "/../bin/weft", "explore", "--strict", "-o",
                program + ".schedule", "--", program, "1"], stdout=subprocess.DEVNULL)
gdb.execute(f"set environment WEFT_SCHEDULE {program}.schedule")
end
run 1
echo \nThis thread has read the counter, and has not yet written it. Try:\n
echo \  print counter   what it read\n
echo \  watch counter   stop whenever it changes; then continue\n
echo \  weft threads    where each thread is\n
