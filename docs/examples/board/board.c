// Start-up, semihosting, a clock, and the memory functions. There is no other
// library.

#include "board.h"

int main(void);
extern char stack_top[];

static int semihost(int operation, const void *argument) {
  register int r0 __asm__("r0") = operation;
  register const void *r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
  return r0;
}

int puts(const char *line) {
  enum { write_string = 0x04 };
  semihost(write_string, line);
  semihost(write_string, "\n");
  return 0;
}

static int open_file(const char *name, int mode, size_t length) {
  enum { open = 0x01 };
  return semihost(open, (uintptr_t[]){(uintptr_t)name, mode, length});
}

int board_read(void *data, size_t size) {
  enum { read = 0x06, for_reading = 1 };
  static int file;
  if (!file)
    file = open_file("input.bin", for_reading, 9);
  return semihost(read, (uintptr_t[]){file, (uintptr_t)data, size}) == 0;
}

void board_write(const void *data, size_t size) {
  enum { write = 0x05, for_writing = 5 };
  static int file;
  if (!file)
    file = open_file("output.bin", for_writing, 10);
  semihost(write, (uintptr_t[]){file, (uintptr_t)data, size});
}

// SysTick counts down through 24 bits, and interrupts when it reaches 0.
enum { period = 1 << 24 };
static volatile struct {
  uint32_t control, reload, value;
} *const systick = (void *)0xE000E010;
static volatile uint32_t periods;

static void count_period(void) { ++periods; }

uint32_t board_ticks(void) {
  uint32_t whole, part;
  do {
    whole = periods;
    part = -systick->value % period;
  } while (whole != periods);
  return whole * period + part;
}

static void stop(int status) {
  enum { exit_with_status = 0x20, application_exit = 0x20026 };
  semihost(exit_with_status, (int[]){application_exit, status});
}

static void fault(void) { stop(2); }

static void reset(void) {
  // Floats and Helium fault until coprocessors 10 and 11 are allowed.
  *(volatile uint32_t *)0xE000ED88 = 0xF << 20;
  __asm__ volatile("dsb; isb");
  enum { enabled = 1, interrupts = 2, on_processor_clock = 4 };
  systick->reload = period - 1;
  systick->control = enabled | interrupts | on_processor_clock;
  stop(main());
}

__attribute__((section(".vectors"),
               used)) static const void *const vectors[] = {
    stack_top, reset, fault, fault, [15] = count_period};

void __aeabi_memcpy(char *to, const char *from, size_t size) {
  while (size--)
    *to++ = *from++;
}

void __aeabi_memset(char *to, size_t size, int value) {
  while (size--)
    *to++ = value;
}

void __aeabi_memclr(char *to, size_t size) { __aeabi_memset(to, size, 0); }
