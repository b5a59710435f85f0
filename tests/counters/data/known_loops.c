/* Runs each of the loops that check the counters. */
#include "counters/test_loops.h"

int main(void)
{
    for (Share share = 0; share < SHARE_COUNT; share++)
        counter_test_loop_run(share, 1);
    return 0;
}
