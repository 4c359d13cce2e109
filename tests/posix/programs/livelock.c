// Each raises its flag and spins while the other's is up. Peterson's turn breaks the tie.
#include "pair.h"

static atomic_int wants[2], turn;
static int inside;

static void* enter(void* index) {
  const int self = index != NULL, other = !self;
  wants[self] = 1;
  turn = other;
  while (wants[other] && (has_bug || turn == other)) continue;
  assert(++inside == 1);
  --inside;
  wants[self] = 0;
  return NULL;
}

int main(int argc, char** argv) { RUN_THREADS(enter, enter); }
