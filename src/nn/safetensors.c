/* The file has the size of its header in 8 bytes, the header as JSON, and then the tensors, all
 * little-endian. Only the one tensor is read, since the rest may be gigabytes. */
#include "nn/safetensors.h"

#include "base/text.h"

#include <fcntl.h>
#include <jansson.h>
#include <math.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_HEADER = 100 << 20, WIDEST = 1 << 14 };

typedef struct {
    int descriptor;
    uint64_t size;
    uint64_t data; /* the offset at which the tensors start */
} File;

/* NULL unless the file has all of it. */
static unsigned char *read_part(Arena *arena, const File *file, uint64_t offset, uint64_t size)
{
    if (offset > file->size || size > file->size - offset)
        return NULL;
    unsigned char *bytes = ARENA_NEW(arena, unsigned char, size);
    for (uint64_t done = 0; done < size;) {
        ssize_t got = pread(file->descriptor, bytes + done, size - done, (off_t)(offset + done));
        if (got <= 0)
            return NULL;
        done += (uint64_t)got;
    }
    return bytes;
}

static uint64_t little_endian(const unsigned char *bytes, size_t size)
{
    uint64_t value = 0;
    while (size-- > 0)
        value = value << 8 | bytes[size];
    return value;
}

static float from_half(uint32_t bits)
{
    int exponent = (int)(bits >> 10 & 31);
    float fraction = (float)(bits & 1023);
    float size = exponent == 31 ? NAN
                 : exponent     ? ldexpf(1024 + fraction, exponent - 25)
                                : ldexpf(fraction, -24);
    return bits >> 15 ? -size : size;
}

static float decode(const unsigned char *bytes, size_t size, bool is_half)
{
    uint32_t bits = (uint32_t)little_endian(bytes, size);
    if (is_half)
        return from_half(bits);
    float value;
    bits <<= size == sizeof value ? 0 : 16;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static bool read_tensor(Arena *arena, const File *file, json_t *entry, Matrix *matrix, Error *error)
{
    const char *type;
    json_int_t rows, columns, start, end;
    if (json_unpack(entry, "{ss s[II!] s[II!]}", "dtype", &type, "shape", &rows, &columns,
                    "data_offsets", &start, &end) != 0 ||
        rows < 1 || rows > INT32_MAX || columns < 1 || columns > WIDEST || start < 0 || end < start)
        return error_set(error, "the tensor is not a matrix of a usable size");
    if (!text_matches(type, "F32 F16 BF16"))
        return error_set(error, "the tensor's type is %s, not F32, F16 or BF16", type);
    size_t size = strcmp(type, "F32") == 0 ? 4 : 2, count = (size_t)(rows * columns);
    Arena scratch = {0};
    const unsigned char *bytes =
        (uint64_t)(end - start) == count * size
            ? read_part(&scratch, file, file->data + (uint64_t)start, count * size)
            : NULL;
    bool is_half = strcmp(type, "F16") == 0, ok = bytes != NULL;
    *matrix = (Matrix){ARENA_NEW(arena, float, ok ? count : 0), (size_t)rows, (size_t)columns};
    for (size_t i = 0; ok && i < count; i++)
        ok = isfinite(matrix->values[i] = decode(bytes + i * size, size, is_half));
    arena_free(&scratch);
    return ok || error_set(error, "the tensor is cut short or damaged");
}

static bool find_tensor(Arena *arena, File *file, const char *patterns, Matrix *matrix,
                        Error *error)
{
    const unsigned char *bytes = read_part(arena, file, 0, sizeof(uint64_t));
    uint64_t size = bytes ? little_endian(bytes, sizeof size) : UINT64_MAX;
    bytes = size <= LARGEST_HEADER ? read_part(arena, file, sizeof size, size) : NULL;
    json_t *header = bytes ? json_loadb((const char *)bytes, size, 0, NULL) : NULL, *entry;
    if (!header)
        return error_set(error, "not a safetensors file");
    file->data = sizeof size + size;
    const char *name;
    json_t *found = NULL;
    json_object_foreach(header, name, entry)
        found = !found && text_matches(name, patterns) ? entry : found;
    bool ok = found ? read_tensor(arena, file, found, matrix, error)
                    : error_set(error, "has no tensor named like %s", patterns);
    json_decref(header);
    return ok;
}

bool safetensors_read(Arena *arena, const char *path, const char *patterns, Matrix *matrix,
                      Error *error)
{
    File file = {open(path, O_RDONLY | O_CLOEXEC)};
    struct stat status;
    if (file.descriptor < 0)
        return error_system(error, path, "open");
    file.size = fstat(file.descriptor, &status) == 0 ? (uint64_t)status.st_size : 0;
    bool ok = find_tensor(arena, &file, patterns, matrix, error) || error_place(error, path, 0);
    close(file.descriptor);
    return ok;
}
