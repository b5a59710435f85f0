/* A saved trace: the streams of a run's processes, as the tracer sent them.
 *
 * The file starts with the line "perfcast trace 1". The rest is one Zstandard frame with a
 * checksum. It holds records, each three little-endian uint32_t (its kind, its stream's number and
 * its size) and then that many bytes. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <stdint.h>

enum { TRACE_FILE_VERSION = 1 };

typedef enum {
    RECORD_FOCUS,  /* first, and only with --function: its name */
    RECORD_OBJECT, /* a file's build ID, a NUL and its path, before any stream names it */
    RECORD_BYTES,  /* a stream's next bytes. Streams are numbered from 0, as they begin */
    RECORD_CLOSE,  /* nothing: the stream has ended */
    RECORD_RUN,    /* last: the run's result as JSON, with no functions */
} RecordKind;

typedef struct TraceWriter TraceWriter;

/* `path` outlives the writer, and keeps its old contents until the trace is whole. */
TraceWriter *trace_writer_open(const char *path, Error *error);
/* A failure is reported when the writer is closed. */
void trace_writer_put(TraceWriter *writer, RecordKind kind, uint32_t stream, const void *bytes,
                      size_t size);
/* Frees the writer. The file is written only if RECORD_RUN has been put. */
bool trace_writer_close(TraceWriter *writer, Error *error);

typedef struct {
    uint32_t kind, stream;
    Buffer body; /* the reader reuses it, and the caller frees it */
} TraceRecord;

typedef struct TraceFile TraceFile;

/* `path` outlives the file. */
TraceFile *trace_file_open(const char *path, Error *error);
/* Fails at the end too, since nothing follows RECORD_RUN. That one is returned only once the
 * checksum has held. */
bool trace_file_read(TraceFile *file, TraceRecord *record, Error *error);
void trace_file_close(TraceFile *file);
