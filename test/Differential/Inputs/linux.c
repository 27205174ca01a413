// Start-up and output on Linux.

#include <stddef.h>

int main(void);

#if defined(__aarch64__)
enum { sys_write = 64, sys_exit = 93 };
#define SYSTEM_CALL "svc 0"
#define NUMBER "x8"
#define FIRST "x0"
#define SECOND "x1"
#define THIRD "x2"
#define RESULT "x0"
#elif defined(__arm__)
enum { sys_write = 4, sys_exit = 1 };
#define SYSTEM_CALL "svc 0"
#define NUMBER "r7"
#define FIRST "r0"
#define SECOND "r1"
#define THIRD "r2"
#define RESULT "r0"
#elif defined(__i386__)
enum { sys_write = 4, sys_exit = 1 };
#define SYSTEM_CALL "int $0x80"
#define NUMBER "eax"
#define FIRST "ebx"
#define SECOND "ecx"
#define THIRD "edx"
#define RESULT "eax"
#endif

static long call(long number, long first, long second, long third) {
  register long n __asm__(NUMBER) = number, a __asm__(FIRST) = first;
  register long b __asm__(SECOND) = second, c __asm__(THIRD) = third;
  register long result __asm__(RESULT);
  __asm__ volatile(SYSTEM_CALL
                   : "=r"(result)
                   : "r"(n), "r"(a), "r"(b), "r"(c)
                   : "memory");
  return result;
}

void _start(void) { call(sys_exit, main(), 0, 0); }

static void emit(const void *data, size_t size) {
  for (long count; size != 0; data = (const char *)data + count, size -= count)
    if ((count = call(sys_write, 1, (long)data, size)) < 0)
      call(sys_exit, 1, 0, 0);
}

#define HEAP_SIZE (1 << 28)
#include "library.c"
