/* A process that runs a command, and saves each file to an undo log before the command may change
 * it. It is perfcast itself, started again as `perfcast tune --watcher ...`. */
#pragma once

#include "base/process.h"
#include "tune/workspace/undo.h"

#define WATCHER_OPTION "--watcher"

typedef struct {
    UndoLog log;
    StringList within, except; /* paths to save files below, and paths to leave out */
    /* The user may edit files while a build's log is open, so it leaves out .git and files that are
     * only touched. */
    bool is_build;
} WatchedCommand;

/* Makes `command`, from shell_command, run under a watcher. Call undo_begin on the log first. */
void watcher_wrap(Arena *arena, const WatchedCommand *watch, Command *command);
/* After that command, loads what the watcher saved. Fails if the watcher did. */
bool watcher_collect(WatchedCommand *watch, Error *error);

typedef struct {
    const char *folder;
    StringList words;
} StartedProgram;

typedef LIST(StartedProgram) StartedPrograms;

/* The programs that the last watched build started, in order. */
StartedPrograms watcher_programs(Arena *arena, const WatchedCommand *watch);

/* `arguments` are those after WATCHER_OPTION. Exits as the command does. */
_Noreturn void watcher_main(char **arguments);
