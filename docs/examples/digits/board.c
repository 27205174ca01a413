// All that main.c and the model need on Arm's MPS2 board: start-up, output by
// semihosting, and the two memory functions. There is no other library.

#include <stddef.h>

int main(void);
extern char stack_top[];

static void semihost(int operation, const void *argument) {
  register int r0 __asm__("r0") = operation;
  register const void *r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

int puts(const char *line) {
  enum { write_string = 0x04 };
  semihost(write_string, line);
  semihost(write_string, "\n");
  return 0;
}

static void stop(int status) {
  enum { exit_with_status = 0x20, application_exit = 0x20026 };
  semihost(exit_with_status, (int[]){application_exit, status});
}

static void reset(void) { stop(main()); }
static void fault(void) { stop(2); }

__attribute__((section(".vectors"),
               used)) static const void *const vectors[] = {stack_top, reset,
                                                            fault, fault};

void __aeabi_memcpy(char *to, const char *from, size_t size) {
  while (size--)
    *to++ = *from++;
}

void __aeabi_memset(char *to, size_t size, int value) {
  while (size--)
    *to++ = value;
}

void __aeabi_memclr(char *to, size_t size) { __aeabi_memset(to, size, 0); }
