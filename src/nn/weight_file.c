#include "nn/weight_file.h"

#include "base/buffer.h"
#include "base/files/file.h"
#include "base/hash.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "weight files are little-endian");

enum { FORMAT_VERSION = 1 };
#define MAGIC "PERFCAST"
#define LARGEST_FILE ((size_t)8 << 30)

/* Training stays far below this, and larger weights would overflow a network's sums. */
static const float largest_weight = 1e5F;

typedef struct {
    char magic[8];
    uint32_t version, description_size;
    uint64_t count;
} WeightFileHeader;

bool weight_file_write(const char *path, const WeightFile *file, Error *error)
{
    char *description = json_dumps(file->description, JSON_COMPACT);
    if (!description)
        return error_at(error, path, 0, "cannot write its description as JSON");
    WeightFileHeader header = {{0}, FORMAT_VERSION, (uint32_t)strlen(description), file->count};
    memcpy(header.magic, MAGIC, sizeof header.magic);
    Buffer out = {0};
    buffer_append(&out, &header, sizeof header);
    buffer_put(&out, description);
    buffer_append(&out, file->values, file->count * sizeof *file->values);
    buffer_put(&out, hash_sha256(out.bytes, out.size).hex);
    bool ok = file_write(path, out.bytes, out.size, error);
    buffer_free(&out);
    free(description);
    return ok;
}

static bool damaged(Error *error, const char *kind, const char *symptom)
{
    error_set(error, "damaged %s: %s", kind, symptom);
    return error_hint(error, "restore the file, or make it again with `perfcast train`");
}

static bool check_envelope(Bytes file, const char *kind, WeightFileHeader *header, Error *error)
{
    if (strncmp(file.bytes, MAGIC, sizeof header->magic) != 0)
        return error_set(error, "not a perfcast %s: it does not start with " MAGIC, kind);
    if (file.size < sizeof *header + SHA256_HEX_LENGTH)
        return damaged(error, kind, "it is cut short");
    memcpy(header, file.bytes, sizeof *header);
    if (header->version != FORMAT_VERSION) {
        error_set(error, "%s in format %u, but this perfcast reads format %d", kind,
                  header->version, FORMAT_VERSION);
        return error_hint(error, "use a newer perfcast");
    }
    size_t summed = file.size - SHA256_HEX_LENGTH, body = summed - sizeof *header;
    if (header->description_size > body ||
        header->count > (body - header->description_size) / sizeof(float))
        return damaged(error, kind, "it is cut short");
    if (strcmp(hash_sha256(file.bytes, summed).hex, file.bytes + summed) != 0)
        return damaged(error, kind, "its checksum does not match");
    return true;
}

static bool are_sound(const float *values, size_t count)
{
    unsigned are_all = 1;
    for (size_t i = 0; i < count; i++)
        are_all &= fabsf(values[i]) <= largest_weight;
    return are_all;
}

/* The values move to the start of `bytes`, where they are aligned. */
static bool unpack(Bytes bytes, const char *kind, WeightFile *file, Error *error)
{
    WeightFileHeader header = {0};
    if (!check_envelope(bytes, kind, &header, error))
        return false;
    const char *description = bytes.bytes + sizeof header;
    file->description = json_loadb(description, header.description_size, 0, NULL);
    file->count = header.count;
    file->values =
        memmove(bytes.bytes, description + header.description_size, file->count * sizeof(float));
    if (!are_sound(file->values, file->count)) {
        json_decref(file->description);
        return damaged(error, kind, "a weight is not a finite number, or is far too large");
    }
    const char *found = json_string_value(json_object_get(file->description, "kind"));
    if (found && strcmp(found, kind) == 0)
        return true;
    if (found)
        error_set(error, "a %s, not a %s", found, kind);
    else
        damaged(error, kind, "its description is not readable");
    json_decref(file->description);
    return false;
}

bool weight_file_read(Arena *arena, const char *path, const char *kind, WeightFile *file,
                      Error *error)
{
    Bytes bytes;
    return file_read(arena, path, LARGEST_FILE, &bytes, error) &&
           (unpack(bytes, kind, file, error) || error_place(error, path, 0));
}
