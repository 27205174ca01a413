// As much of a C library as a compiled model needs on AArch64 Linux.

#include <stddef.h>

int main(void);

static long call(long number, long first, long second, long third) {
  register long x8 __asm__("x8") = number, x0 __asm__("x0") = first;
  register long x1 __asm__("x1") = second, x2 __asm__("x2") = third;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
  return x0;
}

enum { sys_write = 64, sys_exit = 93 };

void _start(void) { call(sys_exit, main(), 0, 0); }

static void emit(const void *data, size_t size) {
  for (long count; size != 0; data = (const char *)data + count, size -= count)
    if ((count = call(sys_write, 1, (long)data, size)) < 0)
      call(sys_exit, 1, 0, 0);
}

void *malloc(size_t size) {
  static _Alignas(64) char heap[1 << 28];
  static size_t used;
  size_t start = used;
  used += (size + 63) / 64 * 64;
  return used <= sizeof heap ? heap + start : NULL;
}

void free(void *pointer) {}

void *memcpy(void *to, const void *from, size_t size) {
  for (size_t i = 0; i < size; ++i)
    ((char *)to)[i] = ((const char *)from)[i];
  return to;
}

void *memset(void *to, int value, size_t size) {
  for (size_t i = 0; i < size; ++i)
    ((char *)to)[i] = value;
  return to;
}
