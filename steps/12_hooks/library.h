// A database's client library, as somebody else might ship it: plain C that blocks, and that has
// never heard of Weft.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// Asks the database on socket `fd` for the square of `number`. -1 if it has not answered in 100 ms.
int query_square(int fd, int number);

#ifdef __cplusplus
}
#endif
