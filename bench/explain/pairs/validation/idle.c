/* Lists the connections that have been silent for too long. */
#include <stdint.h>

enum { MAX_CONNECTIONS = 300000 };

struct connection {
    uint8_t peer[16], key[32];
    uint64_t bytes_in, bytes_out;
    uint32_t last_heard, timeout;
    uint8_t pending[248];
};

struct deadline {
    uint32_t last_heard, timeout;
};

#ifndef AFTER
struct connection connections[MAX_CONNECTIONS];

int find_idle(uint32_t now, int *idle)
{
    int found = 0;
    for (int id = 0; id < MAX_CONNECTIONS; id++) {
        const struct connection *c = &connections[id];
        if (now - c->last_heard > c->timeout) /* STALL back_end */
            idle[found++] = id;
    }
    return found;
}
#else
struct deadline connections[MAX_CONNECTIONS];

int find_idle(uint32_t now, int *idle)
{
    int found = 0;
    for (int id = 0; id < MAX_CONNECTIONS; id++) {
        const struct deadline *c = &connections[id];
        if (now - c->last_heard > c->timeout)
            idle[found++] = id;
    }
    return found;
}
#endif

#ifdef DRIVER
#include "pair.h"

static int idle[MAX_CONNECTIONS];
void prepare(void)
{
    for (int i = 0; i < MAX_CONNECTIONS; i++) {
        connections[i].last_heard = 5000 - draw(1002);
        connections[i].timeout = 1000;
    }
}
double run(void)
{
    return find_idle(5000, idle) + find_idle(5001, idle);
}
#endif
