/* What a document's edits since the saved run do to the whole program. */
#pragma once

#include "lsp/document.h"
#include "lsp/worker.h"

/* Whether code that ran was compiled from the document. */
bool carried_applies(const Document *document);
/* Background work, which compiles with `compiler`. It only reads the document, so it may go on
 * beside other work. */
void carried_analyze(const Document *document, const Compiler *compiler, MessageSink sink);

/* To be called when its text or its context has changed. */
void carried_forget(Document *document);
/* In `arena`, and both NULL if there is nothing to say of this function of the present text. */
ChangeSummary carried_describe(Arena *arena, const Document *document,
                               const FunctionResult *function);
