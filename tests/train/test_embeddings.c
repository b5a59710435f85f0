/* Pretrained embeddings, from files that the test writes. */
#include "base/buffer.h"
#include "nn/safetensors.h"
#include "support/support.h"
#include "train/forecast/embeddings.h"

#include <math.h>
#include <string.h>

static Buffer make_file(const char *type, size_t rows, size_t columns, const void *values,
                        size_t size)
{
    const char *header = arena_format(
        test_arena(),
        "{\"__metadata__\":{},\"x.word_embeddings.weight\":{\"dtype\":\"%s\",\"shape\":[%zu,%zu],"
        "\"data_offsets\":[2,%zu]}}  ",
        type, rows, columns, 2 + size);
    Buffer file = {0};
    buffer_append(&file, &(uint64_t){strlen(header)}, sizeof(uint64_t));
    buffer_format(&file, "%s..", header);
    buffer_append(&file, values, size);
    return file;
}

static bool read_back(Buffer file, size_t size, Matrix *matrix, Error *error)
{
    return safetensors_read(test_arena(), scratch_bytes("hf/model.safetensors", file.bytes, size),
                            "*.weight", matrix, error);
}

static void each_type_of_float_is_read(void **state)
{
    (void)state;
    const float expected[] = {1.5F, -2, 0x1p-24F};
    Buffer files[] = {make_file("F32", 1, 3, expected, sizeof expected),
                      make_file("F16", 1, 3, (uint16_t[]){0x3e00, 0xc000, 1}, 6),
                      make_file("BF16", 1, 3, (uint16_t[]){0x3fc0, 0xc000, 0x3380}, 6)};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Matrix matrix;
        Error error;
        assert_ok(read_back(files[i], files[i].size, &matrix, &error), &error);
        assert_memory_equal(matrix.values, expected, sizeof expected);
        for (size_t size = 0; size < files[i].size; size++)
            assert_false(read_back(files[i], size, &matrix, &error));
        buffer_free(&files[i]);
    }
}

static void what_is_no_matrix_of_floats_is_refused(void **state)
{
    (void)state;
    Buffer files[] = {make_file("I8", 1, 4, "abcd", 4), make_file("F32", 1, 1, &(float){NAN}, 4),
                      make_file("F32", 2000000000, 1000, "abcd", 4)};
    const char *reasons[] = {"type is I8", "damaged", "cut short"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Error error;
        assert_false(read_back(files[i], files[i].size, &(Matrix){0}, &error));
        assert_contains(error.message, reasons[i]);
        buffer_free(&files[i]);
    }
}

/* The points lie near one slanted line, off the origin. */
static void wide_embeddings_keep_the_direction_that_varies_most(void **state)
{
    (void)state;
    const float points[][3] = {{7, 4, 5.1F}, {9, 8, 4.9F}, {11, 12, 4.9F}, {13, 16, 5.1F}};
    Buffer file = make_file("F32", 4, 3, points, sizeof points);
    scratch_bytes("hf/model.safetensors", file.bytes, file.size);
    buffer_free(&file);
    float table[5];
    Error error;
    assert_ok(embeddings_load(scratch_path("hf"), table, 4, 1, &error), &error);
    assert_near(table[0] / table[1], 3, 1e-3);
    assert_near(table[3] / table[0], -1, 1e-3);
    assert_false(embeddings_load(scratch_path("hf"), table, 5, 1, &error));
    assert_contains(error.message, "has 4 embeddings, but vocab.json has 5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_type_of_float_is_read),
        cmocka_unit_test(what_is_no_matrix_of_floats_is_refused),
        cmocka_unit_test(wide_embeddings_keep_the_direction_that_varies_most),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
