/* Tiny corpora for the tests of shards. */
#pragma once

#include "support/support.h"

/* The recipes a, b and c in PLACE/corpus. Their program is slower or quicker with the place of its
 * stack, and the build of each fails while the file PLACE/corpus/.broken-NAME exists. */
void put_label_corpus(const char *place);
/* A suite of the kernels k1 to k3, and the application "app". */
void put_sweep_corpus(const char *place);
#define QUICK_SWEEP "--sweep advisor --runs 2 --patience 0"

/* Fails the test unless the command exited with 0. */
Run succeeded(Run run);
