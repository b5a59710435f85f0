/* The handlers, a file for each family, and what else those files offer to each other. */
#pragma once

#include "lsp/session.h"

/* lifecycle.c */
Handler handle_initialize, handle_initialized, handle_shutdown;

/* configuration.c */
Handler handle_settings_change, handle_folders_change, handle_files_change;
/* Takes the client's answer to workspace/configuration. */
void configuration_answered(Session *session, const json_t *result);
void configuration_start(Session *session);
/* Gives a document that has just been opened or saved its context. */
void configuration_apply(Session *session, Document *document);
/* Shows `text` unless this session has shown it before. */
void configuration_warn_once(Session *session, const char *text);
/* Looks whether a file that matters has changed on disk. */
void configuration_poll(Session *session);

/* sync.c */
Handler handle_open, handle_change, handle_save, handle_close;
/* Gives up on a document's text until the editor sends all of it again. */
void sync_lose(Session *session, Document *document, const char *reason);

/* lenses.c */
Handler handle_lenses, handle_lens_resolve, handle_hints;

/* hover.c */
Handler handle_hover;

/* diagnostics.c */
json_t *diagnostic_of(Arena *arena, Document *document, const Finding *finding);
/* Sends them if they have changed. */
void diagnostics_publish(Session *session, Document *document);
/* Also if they were sent for an earlier version: an editor may have dropped or moved those. */
void diagnostics_confirm(Session *session, Document *document);

/* actions.c */
Handler handle_actions;

/* commands.c */
Handler handle_command, handle_cancel;
void slow_command_receive(Session *session, SlowCommand *slow_command);
/* Refuses the request, if there is one. */
void slow_command_cancel(Session *session, SlowCommand *slow_command);

/* background.c */
/* Stops any work on the document, and has it done in `seconds`; or never, if they are infinite. */
void background_schedule(Session *session, Document *document, double seconds);
bool background_is_pending(const Session *session, const Document *document);
/* Starts the work that is due. Returns when more will be, by clock_seconds. */
double background_start_due(Session *session);
void background_receive(Session *session);
