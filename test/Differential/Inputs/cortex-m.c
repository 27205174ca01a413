// Start-up and output on a Cortex-M board.

#include "board.c"

#define emit board_write
#define HEAP_SIZE (2 << 20)
#include "library.c"
