/** @file
 * Here only because libco programs include it. Weft's switch is in weft/context/context.hpp. */
#ifndef WEFT_COCTX_H
#define WEFT_COCTX_H

#include <stdlib.h>

#endif
