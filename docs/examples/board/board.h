// What a program has on Arm's MPS2 and MPS3 boards, under QEMU. Files are the
// host's, by semihosting.

#include <stddef.h>
#include <stdint.h>

int puts(const char *line);

/// Reads the next bytes of input.bin, and returns whether it had them all.
int board_read(void *data, size_t size);
/// Appends to output.bin, which starts empty.
void board_write(const void *data, size_t size);

/// The ticks of SysTick since the start, which wrap around.
uint32_t board_ticks(void);
