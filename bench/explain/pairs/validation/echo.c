/* Adds an echo to a signal, through a circular delay line. */
#include <stddef.h>
#include <stdint.h>

struct delay_line {
    int16_t *history;
    size_t length, position;
};

#ifndef AFTER
void add_echo(struct delay_line *line, int16_t *samples, size_t count, int feedback)
{
    for (size_t i = 0; i < count; i++) {
        int delayed = line->history[line->position];
        int16_t mixed = (int16_t)((samples[i] * (256 - feedback) + delayed * feedback) >> 8);
        line->history[line->position] = mixed;
        samples[i] = mixed;
        line->position = (line->position + 1) % line->length; /* STALL back_end */
    }
}
#else
void add_echo(struct delay_line *line, int16_t *samples, size_t count, int feedback)
{
    for (size_t i = 0; i < count; i++) {
        int delayed = line->history[line->position];
        int16_t mixed = (int16_t)((samples[i] * (256 - feedback) + delayed * feedback) >> 8);
        line->history[line->position] = mixed;
        samples[i] = mixed;
        if (++line->position == line->length)
            line->position = 0;
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1500000, DELAY = 11025 };
static int16_t samples[N], history[DELAY];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        samples[i] = (int16_t)draw(20000);
}
double run(void)
{
    struct delay_line line = {history, DELAY, 0};
    add_echo(&line, samples, N, 90);
    return samples[N / 2] + samples[N - 1];
}
#endif
