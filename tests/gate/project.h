/* A git repository in the scratch folder, with data/app.c committed, for the gate to compare. */
#pragma once

#include "support/support.h"

#define COMMIT "git -c user.name=test -c user.email= commit -qm change"
#define BUILD "--build 'cc -O2 -g *.c -o app' "
#define RUN "--run './app input' "

/* Makes it afresh, in `project`, and skips the test if there is no tracer. */
void project_create(void);
/* Runs shell commands there. Fails the test unless their status is 0, and returns their output. */
const char *project_do(const char *command);
/* Runs `perfcast diff --git HEAD` there with these options. `settings` are variables, for the
 * shell. */
Run project_gate_with(const char *settings, const char *options);
Run project_gate(const char *options);
/* Fails the test unless the status is 2, there is no report, and the error holds `part`. */
void assert_gate_error(Run run, const char *part);
