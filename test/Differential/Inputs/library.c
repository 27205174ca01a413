// As much of a C library as a compiled model needs.

#include <stddef.h>

void *malloc(size_t size) {
  static _Alignas(64) char heap[HEAP_SIZE];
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

float fminf(float x, float y) { return x < y || y != y ? x : y; }

float fmaxf(float x, float y) { return x > y || y != y ? x : y; }

#ifdef __i386__
float __extendhfsf2(unsigned short half) {
  unsigned bits = (half & 0x8000U) << 16 | (half & 0x7FFFU) << 13;
  if ((half & 0x7C00U) == 0x7C00U)
    bits |= 0x7F800000U;
  float small;
  memcpy(&small, &bits, sizeof small);
  return small * 0x1p112F;
}
#endif
