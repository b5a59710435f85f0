/* What Linux takes for system calls, page faults and new processes. A probe that the system refuses
 * leaves no reading. */
#include "base/clock.h"
#include "calibrate/readings.h"

#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The file is larger than most caches, as a program's files are when it meets them. */
enum {
    FILE_BYTES = 32 << 20,
    PAGE_BYTES = 1 << PAGE_BITS,
    HUGE_BYTES = 1 << HUGE_PAGE_BITS,
    FAULT_AROUND_BYTES = 64 << 10
};

typedef struct {
    int file, pipe[2];
    size_t size; /* of a step */
    char buffer[LARGE_CALL_KILOBYTES << 10];
} KernelProbe;

typedef bool KernelStep(KernelProbe *probe, size_t index);

static bool call_kernel(KernelProbe *probe, size_t index)
{
    (void)probe, (void)index;
    return syscall(SYS_getppid) >= 0;
}

static bool open_path(KernelProbe *probe, size_t index)
{
    (void)probe, (void)index;
    return close(open("/usr/lib", O_RDONLY | O_CLOEXEC)) == 0;
}

static bool map_page(KernelProbe *probe, size_t index)
{
    (void)probe, (void)index;
    return munmap(mmap(NULL, PAGE_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                  PAGE_BYTES) == 0;
}

static bool write_file(KernelProbe *probe, size_t index)
{
    return pwrite(probe->file, probe->buffer, probe->size, (off_t)(index * probe->size)) ==
           (ssize_t)probe->size;
}

static bool read_file(KernelProbe *probe, size_t index)
{
    return pread(probe->file, probe->buffer, probe->size, (off_t)(index * probe->size)) ==
           (ssize_t)probe->size;
}

static bool send_and_receive(KernelProbe *probe, size_t index)
{
    (void)index;
    return write(probe->pipe[1], probe->buffer, probe->size) == (ssize_t)probe->size &&
           read(probe->pipe[0], probe->buffer, probe->size) == (ssize_t)probe->size;
}

static void *do_nothing(void *context)
{
    return context;
}

static bool start_thread(KernelProbe *probe, size_t index)
{
    (void)probe, (void)index;
    pthread_t thread;
    return pthread_create(&thread, NULL, do_nothing, NULL) == 0 && pthread_join(thread, NULL) == 0;
}

static bool start_process(KernelProbe *probe, size_t index)
{
    (void)probe, (void)index;
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    return child > 0 && waitpid(child, NULL, 0) == child;
}

static bool run_program(KernelProbe *probe, size_t index)
{
    (void)probe, (void)index;
    pid_t child;
    char *const arguments[] = {"true", NULL};
    return posix_spawnp(&child, arguments[0], NULL, NULL, arguments, environ) == 0 &&
           waitpid(child, NULL, 0) == child;
}

static bool time_steps(Readings *readings, Reading reading, KernelStep *step, KernelProbe *probe,
                       size_t count)
{
    double start = clock_seconds();
    for (size_t i = 0; i < count; i++)
        if (!step(probe, i))
            return false;
    readings_note(readings, reading, (clock_seconds() - start) / (double)count);
    return true;
}

/* `file` is -1 for fresh memory, which is written and not only read. */
static void time_faults(Readings *readings, Reading reading, int file, size_t step)
{
    char *pages = mmap(NULL, FILE_BYTES + HUGE_BYTES, PROT_READ | (file < 0 ? PROT_WRITE : 0),
                       MAP_PRIVATE | (file < 0 ? MAP_ANONYMOUS : 0), file, 0);
    if (pages == MAP_FAILED)
        return;
    volatile char *first = pages + (file < 0 ? -(uintptr_t)pages % HUGE_BYTES : 0);
    madvise(pages, FILE_BYTES + HUGE_BYTES, step == HUGE_BYTES ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    double start = clock_seconds();
    for (size_t offset = 0; offset < FILE_BYTES; offset += step)
        if (file < 0)
            first[offset] = 1;
        else
            (void)first[offset];
    munmap(pages, FILE_BYTES + HUGE_BYTES);
    readings_note(readings, reading, (clock_seconds() - start) * (double)step / FILE_BYTES);
}

/* Each of the three readings is followed by its large twin. */
static void time_transfers(Readings *readings, KernelProbe *probe, bool is_large)
{
    probe->size = (is_large ? LARGE_CALL_KILOBYTES : SMALL_CALL_KILOBYTES) << 10;
    FILE *file = tmpfile();
    probe->file = file ? fileno(file) : -1;
    if (time_steps(readings, KERNEL_SMALL_WRITE + is_large, write_file, probe,
                   FILE_BYTES / probe->size)) {
        time_steps(readings, KERNEL_SMALL_READ + is_large, read_file, probe,
                   FILE_BYTES / probe->size);
        if (!is_large)
            time_faults(readings, KERNEL_FILE_FAULT, probe->file, FAULT_AROUND_BYTES);
    }
    if (file)
        fclose(file);
    if (pipe2(probe->pipe, O_CLOEXEC | O_NONBLOCK) != 0)
        return;
    time_steps(readings, KERNEL_SMALL_SEND + is_large, send_and_receive, probe, 200);
    close(probe->pipe[0]);
    close(probe->pipe[1]);
}

void probe_kernel(Readings *readings)
{
    KernelProbe probe = {0};
    time_steps(readings, KERNEL_CALL, call_kernel, &probe, 2000);
    time_steps(readings, KERNEL_PATH, open_path, &probe, 1000);
    time_steps(readings, KERNEL_MAP, map_page, &probe, 1000);
    time_transfers(readings, &probe, false);
    time_transfers(readings, &probe, true);
    time_faults(readings, KERNEL_FAULT, -1, PAGE_BYTES);
    time_faults(readings, KERNEL_HUGE_FAULT, -1, HUGE_BYTES);
    time_steps(readings, KERNEL_THREAD, start_thread, &probe, 50);
    time_steps(readings, KERNEL_FORK, start_process, &probe, 20);
    time_steps(readings, KERNEL_EXEC, run_program, &probe, 20);
}
