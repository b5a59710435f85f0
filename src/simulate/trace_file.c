#include "simulate/trace_file.h"

#include "base/files/file.h"
#include "base/files/output_guard.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#define MAGIC "perfcast trace "

enum { PIECE_SIZE = 1 << 17, LARGEST_RECORD = 1 << 26 };

struct TraceWriter {
    const char *path;
    FileDraft *draft;
    ZSTD_CCtx *compressor;
    int failure; /* the first errno */
    bool is_whole;
    char piece[PIECE_SIZE];
};

static void write_out(TraceWriter *writer, size_t size)
{
    if (!writer->failure && !file_draft_write(writer->draft, writer->piece, size))
        writer->failure = errno;
}

TraceWriter *trace_writer_open(const char *path, Error *error)
{
    FileDraft *draft = file_draft_open(path, error);
    if (!draft)
        return NULL;
    TraceWriter *writer = heap_alloc(1, sizeof *writer);
    writer->path = path;
    writer->draft = draft;
    writer->compressor = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_checksumFlag, 1);
    write_out(writer,
              (size_t)snprintf(writer->piece, PIECE_SIZE, MAGIC "%d\n", TRACE_FILE_VERSION));
    return writer;
}

static void compress(TraceWriter *writer, const void *bytes, size_t size, ZSTD_EndDirective end)
{
    ZSTD_inBuffer in = {bytes, size};
    for (bool is_done = false; !is_done && !writer->failure;) {
        ZSTD_outBuffer out = {writer->piece, PIECE_SIZE};
        size_t left = ZSTD_compressStream2(writer->compressor, &out, &in, end);
        writer->failure = ZSTD_isError(left) ? ENOMEM : 0;
        write_out(writer, out.pos);
        is_done = end == ZSTD_e_end ? left == 0 : in.pos == in.size;
    }
}

void trace_writer_put(TraceWriter *writer, RecordKind kind, uint32_t stream, const void *bytes,
                      size_t size)
{
    uint32_t head[] = {kind, stream, (uint32_t)size};
    writer->is_whole = kind == RECORD_RUN;
    compress(writer, head, sizeof head, ZSTD_e_continue);
    compress(writer, bytes, size, writer->is_whole ? ZSTD_e_end : ZSTD_e_continue);
}

bool trace_writer_close(TraceWriter *writer, Error *error)
{
    errno = writer->failure;
    bool ok = !writer->failure || error_system(error, writer->path, "write");
    ok = file_draft_close(writer->draft, writer->path, ok && writer->is_whole, error) && ok;
    ZSTD_freeCCtx(writer->compressor);
    free(writer);
    return ok;
}

struct TraceFile {
    const char *path;
    FILE *stream;
    ZSTD_DCtx *decompressor;
    ZSTD_inBuffer in;
    bool has_ended; /* the frame has, and its checksum held */
    char piece[PIECE_SIZE];
};

static bool check_start(const char *path, FILE *stream, Error *error)
{
    char line[32] = "";
    if (!fgets(line, sizeof line, stream) && ferror(stream))
        return error_system(error, path, "read");
    if (strncmp(line, MAGIC, strlen(MAGIC)) != 0) {
        error_at(error, path, 0, "not a saved trace");
        return error_hint(error, "`perfcast measure --trace FILE` saves one");
    }
    long version = strtol(line + strlen(MAGIC), NULL, 10);
    return version == TRACE_FILE_VERSION ||
           error_at(error, path, 0, "the trace has version %ld, and this perfcast reads version %d",
                    version, TRACE_FILE_VERSION);
}

TraceFile *trace_file_open(const char *path, Error *error)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        error_system(error, path, "read");
        return NULL;
    }
    struct stat status = {0};
    fstat(fileno(stream), &status);
    if (!output_guard_allows_reading(&status, error) || !check_start(path, stream, error)) {
        fclose(stream);
        return NULL;
    }
    TraceFile *file = heap_alloc(1, sizeof *file);
    file->path = path;
    file->stream = stream;
    file->decompressor = ZSTD_createDCtx();
    file->in.src = file->piece;
    return file;
}

/* Fills `out`, or stops where the frame ends. */
static bool decompress(TraceFile *file, ZSTD_outBuffer *out, Error *error)
{
    while (out->pos < out->size && !file->has_ended) {
        if (file->in.pos == file->in.size)
            file->in =
                (ZSTD_inBuffer){file->piece, fread(file->piece, 1, PIECE_SIZE, file->stream)};
        size_t before = out->pos, left = ZSTD_decompressStream(file->decompressor, out, &file->in);
        if (ZSTD_isError(left))
            return error_at(error, file->path, 0, "the trace is damaged: %s",
                            ZSTD_getErrorName(left));
        file->has_ended = left == 0;
        if (file->in.size == 0 && out->pos == before && !file->has_ended)
            return error_at(error, file->path, 0, "the trace is cut short");
    }
    return true;
}

static bool read_exactly(TraceFile *file, void *bytes, size_t size, Error *error)
{
    ZSTD_outBuffer out = {bytes, size};
    return decompress(file, &out, error) &&
           (out.pos == size || error_at(error, file->path, 0, "the trace is cut short"));
}

bool trace_file_read(TraceFile *file, TraceRecord *record, Error *error)
{
    uint32_t head[3] = {0};
    if (!read_exactly(file, head, sizeof head, error))
        return false;
    if (head[0] > RECORD_RUN || head[2] > LARGEST_RECORD)
        return error_at(error, file->path, 0, "the trace is damaged: a record is of no known form");
    Buffer *body = &record->body;
    if (head[2] >= body->capacity)
        body->bytes = heap_resize(body->bytes, body->capacity = head[2] + 1, 1);
    record->kind = head[0];
    record->stream = head[1];
    body->bytes[body->size = head[2]] = '\0';
    ZSTD_outBuffer rest = {head, 1};
    return read_exactly(file, body->bytes, body->size, error) &&
           (record->kind != RECORD_RUN || decompress(file, &rest, error)) &&
           (rest.pos == 0 ||
            error_at(error, file->path, 0, "the trace is damaged: it goes on after its end"));
}

void trace_file_close(TraceFile *file)
{
    ZSTD_freeDCtx(file->decompressor);
    fclose(file->stream);
    free(file);
}
