/* A seccomp filter stops the command's processes only at the system calls that change a file by
 * name, and ptrace reports those stops. So the cost grows with what is written, not with the size
 * of the tree, and other calls run at full speed. When the watcher exits, the kernel kills all that
 * it traces. */
#include "tune/workspace/watcher.h"

#include "base/files/file.h"
#include "tune/workspace/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_WATCH = 126, KILLED_BY = 128, LARGEST_LIST = 1 << 30 };
enum { WRITING = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC };

static const char *own_file(Arena *arena, const WatchedCommand *watch, const char *name)
{
    return arena_format(arena, "%s/%s", watch->log.folder, name);
}

/* ---- In the tuner's process ---- */

void watcher_wrap(Arena *arena, const WatchedCommand *watch, Command *command)
{
    const char *first[] = {"/proc/self/exe",  "tune",
                           WATCHER_OPTION,    watch->is_build ? "build" : "run",
                           watch->log.folder, command->arguments[2]};
    StringList words = {0};
    for (size_t i = 0; i < COUNT_OF(first); i++)
        LIST_PUSH(arena, &words, first[i]);
    strings_append(arena, &words, &watch->within);
    LIST_PUSH(arena, &words, "except");
    strings_append(arena, &words, &watch->except);
    LIST_PUSH(arena, &words, NULL);
    command->arguments = words.items;
    unlink(own_file(arena, watch, "programs"));
}

bool watcher_collect(WatchedCommand *watch, Error *error)
{
    Arena scratch = {0};
    Bytes failure;
    bool ok = undo_load(&watch->log, error);
    if (file_read(&scratch, own_file(&scratch, watch, "failure"), PATH_MAX, &failure, &(Error){0}))
        ok = error_set(error, "%s", failure.bytes);
    arena_free(&scratch);
    return ok;
}

/* A record is its word count joined to its folder, and then its words. A NUL ends each string. */
StartedPrograms watcher_programs(Arena *arena, const WatchedCommand *watch)
{
    StartedPrograms programs = {0};
    Bytes text = {""};
    file_read(arena, own_file(arena, watch, "programs"), LARGEST_LIST, &text, &(Error){0});
    size_t left = 0;
    for (size_t at = 0; at < text.size; at += strlen(text.bytes + at) + 1) {
        const char *word = text.bytes + at;
        if (left == 0) {
            char *folder;
            left = strtoul(word, &folder, 10);
            LIST_PUSH(arena, &programs, (StartedProgram){folder});
        } else {
            LIST_PUSH(arena, &programs.items[programs.count - 1].words, word);
            left--;
        }
    }
    return programs;
}

/* ---- The system calls ---- */

typedef enum {
    CHANGE_OPEN,       /* the flags are the argument after the path */
    CHANGE_OPEN_HOW,   /* the same, but behind a pointer */
    CHANGE_CONTENTS,   /* follows a link */
    CHANGE_ATTRIBUTES, /* follows a link */
    CHANGE_NAME,
    CHANGE_LINK, /* has two paths, like a move */
    CHANGE_MOVE,
} ChangeKind;

typedef struct {
    unsigned number;
    ChangeKind change;
    bool has_folder; /* a folder's descriptor comes before each path */
    int name;        /* the index of the path argument */
} WatchedCall;

static const WatchedCall calls[] = {
    {SYS_openat, CHANGE_OPEN, true, 1},
    {SYS_openat2, CHANGE_OPEN_HOW, true, 1},
    {SYS_truncate, CHANGE_CONTENTS},
    {SYS_fchmodat, CHANGE_ATTRIBUTES, true, 1},
    {SYS_utimensat, CHANGE_ATTRIBUTES, true, 1},
    {SYS_unlinkat, CHANGE_NAME, true, 1},
    {SYS_mkdirat, CHANGE_NAME, true, 1},
    {SYS_mknodat, CHANGE_NAME, true, 1},
    {SYS_symlinkat, CHANGE_NAME, true, 2},
    {SYS_linkat, CHANGE_LINK, true, 1},
    {SYS_renameat2, CHANGE_MOVE, true, 1},
#ifdef __x86_64__
    {SYS_open, CHANGE_OPEN},
    {SYS_creat, CHANGE_CONTENTS},
    {SYS_chmod, CHANGE_ATTRIBUTES},
    {SYS_unlink, CHANGE_NAME},
    {SYS_rmdir, CHANGE_NAME},
    {SYS_mkdir, CHANGE_NAME},
    {SYS_mknod, CHANGE_NAME},
    {SYS_symlink, CHANGE_NAME, false, 1},
    {SYS_link, CHANGE_LINK},
    {SYS_rename, CHANGE_MOVE},
    {SYS_renameat, CHANGE_MOVE, true, 1},
#endif
};

#define LOAD(offset) (struct sock_filter) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset)
#define SKIP(test, value, yes, no) (struct sock_filter) BPF_JUMP(BPF_JMP | (test), value, yes, no)
#define ANSWER(value) (struct sock_filter) BPF_STMT(BPF_RET | BPF_K, value)

/* A stop carries the index of its call. Older kernels turn on speculation mitigations for a
 * filtered process, which would slow it, unless told not to. */
static bool install_filter(void)
{
    struct sock_filter code[4 + 5 * COUNT_OF(calls) + 1], *next = code;
    *next++ = LOAD(offsetof(struct seccomp_data, arch));
    *next++ = SKIP(BPF_JEQ, AUDIT_ARCH_X86_64, 1, 0);
    *next++ = ANSWER(SECCOMP_RET_ALLOW);
    *next++ = LOAD(offsetof(struct seccomp_data, nr));
    for (unsigned i = 0; i < COUNT_OF(calls); i++) {
        bool opens = calls[i].change == CHANGE_OPEN;
        *next++ = SKIP(BPF_JEQ, calls[i].number, 0, opens ? 4 : 1);
        if (opens) {
            *next++ = LOAD(offsetof(struct seccomp_data, args) + 8 * (calls[i].name + 1));
            *next++ = SKIP(BPF_JSET, WRITING, 1, 0);
            *next++ = ANSWER(SECCOMP_RET_ALLOW);
        }
        *next++ = ANSWER(SECCOMP_RET_TRACE | i);
    }
    *next++ = ANSWER(SECCOMP_RET_ALLOW);
    struct sock_fprog program = {(unsigned short)(next - code), code};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                   &program) == 0;
}

/* ---- Saving ---- */

typedef struct {
    WatchedCommand watch;
    Arena scratch; /* for one stop */
    Error error;
} Watcher;

static _Noreturn void give_up(Watcher *watcher)
{
    ErrorLine line = error_line(&watcher->error);
    file_write(own_file(&watcher->scratch, &watcher->watch, "failure"), line.text,
               strlen(line.text), &watcher->error);
    _exit(CANNOT_WATCH);
}

static _Noreturn void cannot(Watcher *watcher, const char *action)
{
    error_set(&watcher->error, "cannot %s, to see which files it changes: %s", action,
              strerror(errno));
    error_hint(&watcher->error,
               "--unwatched goes without, and protects only the files of --output");
    give_up(watcher);
}

static void save(Watcher *watcher, const char *path)
{
    WatchedCommand *watch = &watcher->watch;
    if (path && path_is_within_any(path, &watch->within) &&
        !path_is_within_any(path, &watch->except) && !(watch->is_build && strstr(path, "/.git/")) &&
        !undo_save(&watch->log, path, &watcher->error))
        give_up(watcher);
}

/* All that is below a folder moves with it. */
static void save_move(Watcher *watcher, const char *from, const char *to)
{
    Arena *arena = &watcher->scratch;
    StringList names = {0};
    struct stat status;
    save(watcher, from);
    save(watcher, to);
    if (lstat(from, &status) == 0 && S_ISDIR(status.st_mode))
        folder_list(arena, from, &names, &(Error){0});
    for (size_t i = 0; i < names.count; i++)
        save_move(watcher, arena_format(arena, "%s/%s", from, names.items[i]),
                  arena_format(arena, "%s/%s", to, names.items[i]));
}

static void read_memory(Arena *arena, pid_t task, uint64_t address, void *bytes, size_t size)
{
    int memory = open(arena_format(arena, "/proc/%d/mem", task), O_RDONLY | O_CLOEXEC);
    if (memory < 0)
        return;
    (void)!pread(memory, bytes, size, (off_t)address);
    close(memory);
}

/* The path in the argument at `name`; or NULL if there is none or the call will fail. */
static const char *read_path(Arena *arena, pid_t task, const WatchedCall *call,
                             const uint64_t *name)
{
    char text[PATH_MAX] = "";
    read_memory(arena, task, *name, text, sizeof text - 1);
    int folder = call->has_folder ? (int)name[-1] : AT_FDCWD;
    const char *path = *text == '/' ? text
                       : folder == AT_FDCWD
                           ? arena_format(arena, "/proc/%d/cwd/%s", task, text)
                           : arena_format(arena, "/proc/%d/fd/%d/%s", task, folder, text);
    return *text ? path_locate(arena, path, call->change < CHANGE_NAME) : NULL;
}

/* In a build, an open that neither truncates nor appends is taken for a `touch`, and ignored. */
static bool may_write(const Watcher *watcher, const char *path, uint64_t flags)
{
    if (!(flags & WRITING) || access(path, W_OK) != 0)
        return flags & WRITING && errno == ENOENT;
    return !watcher->watch.is_build || flags & (O_RDWR | O_TRUNC | O_APPEND);
}

static void save_for_call(Watcher *watcher, pid_t task)
{
    Arena *arena = &watcher->scratch;
    struct __ptrace_syscall_info stop;
    if (ptrace(PTRACE_GET_SYSCALL_INFO, task, sizeof stop, &stop) < 0) {
        if (errno != ESRCH)
            cannot(watcher, "read a command's system calls");
        return;
    }
    if (stop.seccomp.ret_data >= COUNT_OF(calls)) /* the program has a filter of its own */
        return;
    const WatchedCall *call = &calls[stop.seccomp.ret_data];
    const uint64_t *name = (const uint64_t *)stop.seccomp.args + call->name;
    const char *path = read_path(arena, task, call, name);
    uint64_t flags = call->change == CHANGE_OPEN ? name[1] : 0;
    if (call->change == CHANGE_OPEN_HOW)
        read_memory(arena, task, name[1], &flags, sizeof flags);
    const char *second = call->change < CHANGE_LINK
                             ? NULL
                             : read_path(arena, task, call, name + 1 + call->has_folder);
    if (!path || (call->change <= CHANGE_OPEN_HOW && !may_write(watcher, path, flags)))
        return;
    bool keeps_contents = call->change == CHANGE_ATTRIBUTES || call->change == CHANGE_LINK;
    if (!(watcher->watch.is_build && keeps_contents))
        save(watcher, path);
    save(watcher, second);
    if (call->change == CHANGE_MOVE && second) {
        save_move(watcher, path, second);
        save_move(watcher, second, path); /* they may be exchanged */
    }
}

static void note_program(Watcher *watcher, pid_t task)
{
    Arena *arena = &watcher->scratch;
    const char *folder = file_resolve(arena, arena_format(arena, "/proc/%d/cwd", task));
    Bytes words;
    if (!folder || !file_read(arena, arena_format(arena, "/proc/%d/cmdline", task), LARGEST_LIST,
                              &words, &(Error){0}))
        return;
    size_t count = 0;
    for (size_t i = 0; i < words.size; i++)
        count += words.bytes[i] == '\0';
    const char *path = own_file(arena, &watcher->watch, "programs");
    FILE *list = fopen(path, "ae");
    if (list) {
        fprintf(list, "%zu%s%c", count, folder, '\0');
        fwrite(words.bytes, 1, words.size, list);
    }
    if (!list || fclose(list) != 0) {
        error_system(&watcher->error, path, "write");
        give_up(watcher);
    }
}

/* ---- Following the command ---- */

/* LeakSanitizer traces its own program at the end, and aborts it if that is traced already. */
static void turn_off_leak_checks(Arena *arena)
{
    const char *options = getenv("LSAN_OPTIONS");
    setenv("LSAN_OPTIONS", arena_format(arena, "%s:detect_leaks=0", options ? options : ""), true);
}

/* The shell leads a group, as it does when it is not watched. It waits until it is traced. */
static pid_t start(Watcher *watcher, const char *script)
{
    int gate[2];
    pid_t child = pipe2(gate, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        cannot(watcher, "start a command");
    if (child == 0) {
        char go;
        close(gate[1]);
        setpgid(0, 0);
        if (read(gate[0], &go, 1) != 1)
            _exit(CANNOT_WATCH);
        if (!install_filter())
            cannot(watcher, "filter a command's system calls");
        execlp("sh", "sh", "-c", script, (char *)NULL);
        _exit(CANNOT_WATCH);
    }
    long options = PTRACE_O_EXITKILL | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEEXEC |
                   PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE;
    if (ptrace(PTRACE_SEIZE, child, 0L, options) != 0 || write(gate[1], "", 1) != 1)
        cannot(watcher, "trace a command");
    return child;
}

/* Signals are forwarded, and a process that a signal stops stays stopped. */
static void attend(Watcher *watcher, pid_t task, int status)
{
    int event = status >> 16;
    long signal_number = WSTOPSIG(status);
    arena_reset(&watcher->scratch);
    if (event == PTRACE_EVENT_SECCOMP)
        save_for_call(watcher, task);
    if (event == PTRACE_EVENT_EXEC && watcher->watch.is_build)
        note_program(watcher, task);
    if (event == PTRACE_EVENT_STOP && signal_number != SIGTRAP)
        ptrace(PTRACE_LISTEN, task, 0L, 0L);
    else
        ptrace(PTRACE_CONT, task, 0L, event ? 0 : signal_number);
}

void watcher_main(char **arguments)
{
    if (!arguments[0] || !arguments[1] || !arguments[2])
        _exit(CANNOT_WATCH);
    Arena arena = {0};
    Watcher watcher = {{{&arena, arguments[1]}, .is_build = strcmp(arguments[0], "build") == 0}};
    StringList *list = &watcher.watch.within;
    for (char **word = arguments + 3; *word; word++)
        if (**word == '/')
            LIST_PUSH(&arena, list, *word);
        else
            list = &watcher.watch.except;
    if (!undo_load(&watcher.watch.log, &watcher.error))
        give_up(&watcher);
    turn_off_leak_checks(&arena);
    pid_t shell = start(&watcher, arguments[2]);
    for (;;) {
        int status;
        pid_t task = waitpid(-1, &status, __WALL);
        if (task < 0 && errno != EINTR)
            cannot(&watcher, "wait for a command");
        if (task > 0 && WIFSTOPPED(status))
            attend(&watcher, task, status);
        else if (task == shell)
            _exit(WIFEXITED(status) ? WEXITSTATUS(status) : KILLED_BY + WTERMSIG(status));
    }
}
