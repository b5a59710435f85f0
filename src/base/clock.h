/* Wall-clock time, for deadlines and durations. */
#pragma once

/* Seconds on the monotonic clock. */
double clock_seconds(void);

enum { ADDS_IN_ROUND = 200 };
/* The seconds for so many rounds of dependent adds, each of which takes a cycle. On x86-64 only. */
double clock_time_adds(int rounds);
