/* An open file: its text, its functions, and what is known of each.
 *
 * An edit only marks it. The next question has the reader take in the edit, or else make its quick
 * pass over the text. A function is parsed and forecast when it is asked about, unless its digest
 * is one that has been.
 */
#pragma once

#include "lsp/analysis_json.h"
#include "lsp/protocol/contents.h"
#include "lsp/workspace.h"
#include "source/lines.h"

enum { LARGEST_DOCUMENT = 16 << 20 };

typedef struct {
    const SourceFunction *source;
    uint64_t digest;
    json_t *forecast; /* from source: an insight, or why there is none; NULL until it is needed */
    bool has_lens;    /* one has been sent */
} DocumentFunction;

typedef struct Document {
    struct Document *next;
    Arena arena;
    const char *uri;
    const char *path; /* NULL if it is no file of this machine */
    json_int_t version;
    Contents contents;
    bool is_lost; /* the editor's text is unknown, or too large; it then has no functions */
    DocumentContext context;

    /* Of the latest reading: */
    bool is_read;
    bool has_same_context; /* only the text may have changed since */
    Arena reading;
    Source *source;
    Bytes text;
    DocumentFunction *entries;
    size_t count;
    const char *problem; /* why it is not C, or NULL */
    bool may_suppress;
    const SourceLines *lines; /* NULL until they are needed */
    SourceState state;        /* only if the saved run has functions of this file */

    json_t *analysis;
    json_t *published; /* the diagnostics that the editor has */
    json_int_t published_version;
    bool is_published; /* they are up to date */

    /* For the background work: */
    double touched, due; /* by clock_seconds; due is infinite if there is nothing to do */
    json_t *waiters;     /* the ids of the requests that wait for its end */
} Document;

Document *document_create(const char *uri, bool counts_bytes);
void document_free(Document *document);
/* Takes over `context`. Its forecasts stay if the key is the same. */
void document_set_context(Document *document, DocumentContext context);
/* To be called when the text, or a header, has changed. */
void document_touch(Document *document);
/* The same when only the text has. */
void document_touch_text(Document *document);
/* Brings the latest reading up to date. */
void document_read(Document *document);
/* What results and the compiler call it. */
const char *document_name(const Document *document);

/* The rest need document_read. */

/* All that is known of one function. It lasts as long as its arena, or until the next change. */
typedef struct {
    FunctionResult function; /* with its measurement and its findings */
    const char *skipped;     /* why it has no forecast, or NULL */
    ChangeSummary change;
} FunctionInfo;

/* Whether its picture needs no more work. */
bool document_knows(const Document *document, size_t index);
FunctionInfo document_function_info(Arena *arena, Document *document, size_t index);
/* A function's digest, with all else that its machine code was checked under. */
uint64_t document_saved_key(const Document *document, uint64_t digest);
/* Fills in what the saved run says of it. */
void document_find_saved(const Document *document, size_t index, FunctionResult *function);
/* Only the findings, less those that a comment turns off. */
Findings document_findings(Arena *arena, Document *document, size_t index);
/* The function that holds `line`, from 0; or the count of functions. */
size_t document_function_at(const Document *document, size_t line);
TextRange document_name_span(Document *document, size_t index);
const SourceLines *document_lines(Document *document);

/* A function's place, with no figures yet. */
FunctionResult result_for(const char *file, const SourceFunction *function);
/* Adds a forecast from source alone. */
bool forecast_source(Arena *arena, const DocumentContext *context, Source *source, size_t index,
                     FunctionResult *function, Error *error);
