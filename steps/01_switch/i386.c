// Step 01 again, for 32-bit x86, where a slot is an int and arguments travel on the stack.
#include <stdio.h>

void weft_switch(void** from, void** to);  // asm/switch_i386.S

_Alignas(16) int stacks[4][1024];
void* saved_sp[4];
int current = 1;

void switch_to(int next) {
  const int previous = current;
  current = next;
  weft_switch(&saved_sp[previous], &saved_sp[next]);
}

void* first_frame(int* stack, void (*function)(int), int argument) {
  stack[1020] = argument;       // at a multiple of 16, as the calling convention asks
  stack[1019] = 0;              // where `function` would return to: nowhere
  stack[1018] = (int)function;  // where weft_switch will return to
  return &stack[1010];          // below that, eight slots for popal
}

// Both threads run this. It uses puts, since printf could outgrow a stack of 4 KiB.
void play(int partner) {
  for (int round = 1; round <= 3; ++round) {
    puts(partner == 3 ? "ping" : "    pong");
    switch_to(partner);
  }
  switch_to(1);
}

int main(void) {
  saved_sp[2] = first_frame(stacks[2], play, 3);
  saved_sp[3] = first_frame(stacks[3], play, 2);
  printf("main: a slot is %zu bytes\n", sizeof(void*));
  switch_to(2);
  puts("main: back again");
}
