/* Running `perfcast tune` in a folder of the scratch folder. Its process's number is in ../pid. */
#pragma once

#include "support/support.h"

/* For programs that print a made-up time. */
#define PRINTED "--time 'took ([0-9.]+) ms' "

/* `settings` are shell assignments. */
Run tune_in(const char *folder, const char *settings, const char *arguments);
/* Fails the test unless it succeeds. */
const json_t *tune_json_in(const char *folder, const char *settings, const char *arguments);

/* `path` is keys and indexes with a dot between them. */
const json_t *json_at(const json_t *value, const char *path);
#define TEXT(value, path) json_string_value(json_at(value, path))
#define NUMBER(value, path) json_number_value(json_at(value, path))
/* All of them, joined. */
const char *tuning_notes(const json_t *result);
/* The messages of this kind, joined. */
const char *tuning_warnings(const json_t *result, const char *kind);
