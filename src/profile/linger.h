/* Natively a daemon, or a job in the background, goes on with its work once the program has ended.
 * So a run waits for such processes, unless they take long or are all asleep. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double start, last_work;
    uint64_t work;
} Linger;

Linger linger_start(void);
/* `work` is any figure that changes while one of the processes runs. */
bool linger_goes_on(Linger *linger, uint64_t work);
