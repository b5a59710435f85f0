#include "simulate/incidents.h"

#include <signal.h>
#include <string.h>

/* A script may have the same trouble with hundreds of programs. */
enum { MAX_OF_A_KIND = 5 };

/* Less is a runtime's housekeeping, or the threads' own start. */
enum { LEAST_PARALLEL_BLOCKS = 50 * 1000, LEAST_PARALLEL_PERCENT = 5 };

/* Each text follows the program's name. */
static const struct {
    WarningKind kind;
    const char *text;
} wordings[INCIDENT_KIND_COUNT] = {
    [INCIDENT_DESCRIPTOR_LIMIT] =
        {WARNING_SYSTEM_CALL, "ran into the limit on open files, which a program cannot change "
                              "under Valgrind. Set it with `ulimit -n` before measuring."},
    [INCIDENT_MAPPING_REFUSED] = {WARNING_MEMORY,
                                  "asked for memory at addresses that Valgrind uses itself, so its "
                                  "mmap failed."},
    [INCIDENT_HEAP_FULL] = {WARNING_MEMORY,
                            "needed more than the 8 MB that Valgrind allows for brk and sbrk. Take "
                            "the memory from malloc or mmap."},
    [INCIDENT_STACK_FULL] = {WARNING_MEMORY, "needed more stack than Valgrind can give it."},
    [INCIDENT_ROUNDING_IGNORED] = {WARNING_FLOATING_POINT,
                                   "set a rounding mode, but Valgrind rounds all arithmetic to "
                                   "nearest, so its results differ from a native run's."},
    [INCIDENT_DENORMALS_KEPT] = {WARNING_FLOATING_POINT,
                                 "met denormal numbers after it asked for flush-to-zero, which "
                                 "Valgrind ignores, so its results differ from a native run's."},
    [INCIDENT_TRAP_IGNORED] = {WARNING_FLOATING_POINT,
                               "raised a floating-point exception that it had unmasked. Natively "
                               "it gets SIGFPE there, but under Valgrind it went on."},
};

static bool has_room(const Warnings *warnings, WarningKind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < warnings->count; i++)
        count += warnings->items[i].kind == kind;
    return count < MAX_OF_A_KIND;
}

static void add(Arena *arena, Warnings *warnings, WarningKind kind, const char *program,
                const char *text)
{
    if (has_room(warnings, kind))
        warnings_add(arena, warnings, kind, "`%s` %s", program ? basename(program) : "?", text);
}

static const char *describe_refusal(Arena *arena, uint32_t number)
{
    static const char *const names[] = {
        [317] = " (seccomp)",      [323] = " (userfaultfd)", [435] = " (clone3)",
        [441] = " (epoll_pwait2)", [444] = " (Landlock)",    [462] = " (mseal)"};
    return arena_format(arena,
                        "made system call %u%s, which this Valgrind refuses with ENOSYS, so it may "
                        "behave differently from a native run. A later Valgrind may support it.",
                        number, number < COUNT_OF(names) && names[number] ? names[number] : "");
}

void incidents_of_stream(Arena *arena, Warnings *warnings, const TraceEnd *end)
{
    for (size_t i = 0; i < end->incidents.count; i++) {
        MessageIncident incident = end->incidents.items[i];
        if (incident.kind == INCIDENT_CALL_REFUSED)
            add(arena, warnings, WARNING_SYSTEM_CALL, end->program,
                describe_refusal(arena, incident.number));
        else if (wordings[incident.kind].text)
            add(arena, warnings, wordings[incident.kind].kind, end->program,
                wordings[incident.kind].text);
    }
    if (end->unsupported)
        add(arena, warnings, WARNING_INSTRUCTION, end->program,
            arena_format(arena,
                         "got SIGILL for %s, which Valgrind cannot run. Build it with "
                         "-march=x86-64-v3 or lower.",
                         end->unsupported));
}

/* SIGPIPE is how a pipeline's writer usually ends. */
static const char *describe_death(Arena *arena, const TracedProcess *process)
{
    if (!process->complete)
        return process->untraced ? NULL
                                 : "was killed outright, as by SIGKILL, or Valgrind failed in it. "
                                   "The end of its run is not counted.";
    if (process->signal == 0 || process->signal == SIGPIPE)
        return NULL;
    const char *name = warning_name_signal(arena, process->signal);
    return arena_format(arena, "was killed by %s, so a part of the work may be missing.",
                        name ? name : "a real-time signal");
}

void incidents_of_process(Arena *arena, Warnings *warnings, const TracedProcess *process,
                          bool is_child)
{
    if (process->untraced)
        add(arena, warnings, WARNING_UNTRACED, process->untraced,
            "ran untraced, so its work is not counted. Valgrind cannot follow a set-user-ID or "
            "32-bit program, nor a change of user, root or namespace.");
    const char *death = is_child ? describe_death(arena, process) : NULL;
    if (is_child && process->was_stopped)
        add(arena, warnings, WARNING_CHILD_RUNNING,
            process->untraced ? process->untraced : process->program,
            "still ran after the program had ended, and perfcast killed it. To measure all of its "
            "work, keep it in the foreground or wait for it.");
    else if (death)
        add(arena, warnings, WARNING_CHILD_KILLED, process->program, death);
}

void incidents_of_threads(Arena *arena, Warnings *warnings, const MessageUsage *usage)
{
    if (usage->parallel_blocks >= LEAST_PARALLEL_BLOCKS &&
        usage->parallel_blocks >= usage->blocks / 100 * LEAST_PARALLEL_PERCENT)
        warnings_add(
            arena, warnings, WARNING_THREADS,
            "Several threads worked side by side, but Valgrind runs them in turns. The cost of "
            "lines that they share is estimated, but locks and waiting loops behave differently. "
            "Check the run with --clock, or measure one thread.");
}
