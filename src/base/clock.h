/* Wall-clock time, for deadlines and durations. */
#pragma once

/* Seconds on the monotonic clock. */
double clock_seconds(void);
