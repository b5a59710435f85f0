/* What our JSON files and outputs have in common, on top of Jansson. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"
#include "records/shares.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* A string from any bytes, such as a file name that is not UTF-8; null for NULL. */
json_t *json_text(const char *text);
json_t *json_texts(const StringList *list);
/* In hexadecimal; or NULL for 0. */
json_t *json_hash(uint64_t hash);
/* A fraction, rounded to four decimals. */
json_t *json_fraction(double value);
/* An object with a key for each share. The rounded values still add up to 1. */
json_t *json_shares(const Shares *shares);
/* Its key, or null for SHARE_NONE. */
json_t *json_stall(Share stall);
/* Reads such an object. Fails unless it has four fractions that add up to 1. */
bool json_read_shares(const json_t *object, Shares *shares);

/* Calls `reader` on each line of `text` that is not blank, and changes the text. Errors name `path`
 * and the line. */
typedef bool JsonLineReader(void *context, json_t *line, Error *error);
bool json_read_lines(const char *path, char *text, JsonLineReader *reader, void *context,
                     Error *error);
/* Fails unless `object` names `format` and `version`. `what` is as in "a file of timings". */
bool json_check_format(json_t *object, const char *format, int version, const char *what,
                       Error *error);

/* Appends `value` and a newline: indented for people, or on one line. Control characters are
 * escaped. */
void json_put(Buffer *out, const json_t *value, bool indented);
/* Appends `value`, indented, and releases it. */
void json_put_document(Buffer *out, json_t *value);
/* Appends `value` as one line of JSON Lines, and releases it. */
void json_put_line(Buffer *out, json_t *value);
/* `value` on one line, in `arena`. */
const char *json_string_in(Arena *arena, const json_t *value);
