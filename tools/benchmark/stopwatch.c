// Sums the time that a program spends between calls of the two functions.

#include <time.h>

double stopwatch_ms;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

void stopwatch_start(void) { stopwatch_ms -= now(); }

void stopwatch_stop(void) { stopwatch_ms += now(); }
