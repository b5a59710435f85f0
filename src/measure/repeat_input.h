/* Gives each of several runs the same standard input, be that a file, a pipe or a socket. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

typedef struct {
    off_t start; /* of a file, or -1 */
    int source;  /* a copy of the pipe or socket, or -1 */
    int store;   /* holds what has been taken from it */
    int stop;    /* tells the feeder that the run is over */
    pid_t feeder;
} RepeatedInput;

/* After a success, the caller calls repeat_input_close. */
bool repeat_input_open(RepeatedInput *input, Error *error);
/* Between these two, our standard input gives its bytes from the start. */
bool repeat_input_begin(RepeatedInput *input, Error *error);
bool repeat_input_end(RepeatedInput *input, Error *error);
void repeat_input_close(const RepeatedInput *input);
