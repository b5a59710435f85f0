/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Many of a traced process's page faults are Valgrind's. The program's own are those that come
 * while its code runs. Those in its system calls are a part of the calls' time. */
#include "tracer/kernel.h"
#include "tracer/tracer.h"

static struct {
    Long before_slice, unsent;
} faults;

static Long count_faults(void)
{
    enum { THIS_THREAD = 1 /* RUSAGE_THREAD */ };
    struct vki_rusage used = {.ru_minflt = 0};
    KERNEL_CALL(__NR_getrusage, THIS_THREAD, (Word)&used);
    return used.ru_minflt + used.ru_majflt;
}

void page_faults_begin_slice(void)
{
    faults.before_slice = count_faults();
}

void page_faults_end_slice(void)
{
    faults.unsent += count_faults() - faults.before_slice;
}

ULong page_faults_take(void)
{
    Long count = faults.unsent;
    faults.unsent = 0;
    return count;
}
