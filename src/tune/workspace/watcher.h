/* A process that runs a command, and saves each file to an undo log before the command may change
 * it. It is perfcast itself, started again as `perfcast tune --watcher ...`. */
#pragma once

#include "base/process.h"
#include "tune/workspace/undo.h"

#define WATCHER_OPTION "--watcher"

typedef struct {
    UndoLog log;
    StringList within, except; /* folders and files; those that are saved, and those that are not */
    /* A build's log outlasts a user's edits. So it leaves out .git and files that are only touched.
     */
    bool is_build;
} WatchedCommand;

/* Has `command`, which shell_command made, run under a watcher. The log must be begun. */
void watcher_wrap(Arena *arena, const WatchedCommand *watch, Command *command);
/* After that command, takes in what was saved. Fails if the watcher did. */
bool watcher_collect(WatchedCommand *watch, Error *error);

typedef struct {
    const char *folder;
    StringList words;
} StartedProgram;

typedef LIST(StartedProgram) StartedPrograms;

/* Those that the last watched build started, in order. */
StartedPrograms watcher_programs(Arena *arena, const WatchedCommand *watch);

/* `arguments` are those after WATCHER_OPTION. Exits as the command does. */
_Noreturn void watcher_main(char **arguments);
