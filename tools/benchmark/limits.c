// What the processor can do at best, for the benchmark to compare with.

#include <stddef.h>
#include <stdint.h>

#if defined(__AVX512BW__)
#define WIDTH 64
#elif defined(__AVX2__)
#define WIDTH 32
#else
#define WIDTH 16
#endif

typedef int32_t Vector __attribute__((vector_size(WIDTH)));

// The densest exact multiply-accumulate, and how many products it makes.
#if defined(__AVX512VNNI__)
#define STEP(sum) __asm__ volatile("vpdpbusd %1, %1, %0" : "+v"(sum) : "v"(x))
#define PRODUCTS WIDTH
#elif defined(__AVXVNNI__)
#define STEP(sum)                                                              \
  __asm__ volatile("%{vex%} vpdpbusd %1, %1, %0" : "+x"(sum) : "x"(x))
#define PRODUCTS WIDTH
#elif defined(__AVX2__)
#define STEP(sum)                                                              \
  __asm__ volatile("vpmaddwd %2, %2, %1; vpaddd %1, %0, %0"                    \
                   : "+v"(sum), "=&v"(pairs)                                   \
                   : "v"(x))
#define PRODUCTS (WIDTH / 2)
#elif defined(__ARM_FEATURE_DOTPROD)
#define STEP(sum)                                                              \
  __asm__ volatile("sdot %0.4s, %1.16b, %1.16b" : "+w"(sum) : "w"(x))
#define PRODUCTS WIDTH
#else
#define STEP(sum) (void)0
#define PRODUCTS 0
#endif

// Returns the number of products made, all in registers.
int64_t multiply(int64_t iterations) {
  enum { chains = 12 };
  Vector x = {1}, pairs, sums[chains] = {{0}};
  for (int64_t i = 0; i < iterations; ++i)
#pragma GCC unroll 12
    for (int j = 0; j < chains; ++j)
      STEP(sums[j]);
  return iterations * chains * PRODUCTS;
}

// Reads `size` bytes from several streams, as a matrix-vector product does.
int32_t scan(const char *data, size_t size) {
  enum { streams = 4 };
  Vector sum = {0}, next;
  for (size_t i = 0; i + WIDTH <= size / streams; i += WIDTH)
    for (size_t stream = 0; stream < streams; ++stream) {
      __builtin_memcpy(&next, data + stream * (size / streams) + i, WIDTH);
      sum ^= next;
    }
  int32_t all = 0;
  for (size_t lane = 0; lane < WIDTH / sizeof all; ++lane)
    all ^= sum[lane];
  return all;
}
