/* The background work on a document, for a worker to do. It sends objects of insights as they come:
 * forecasts from machine code, then findings, then the changes since the last commit. */
#pragma once

#include "lsp/document.h"
#include "lsp/worker.h"

/* `compiler` is as for compiler_open. The document must have been read. */
void analyze(Document *document, const char *compiler, bool wants_changes, MessageSink sink);
