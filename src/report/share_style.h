/* How each share looks in a terminal. Without colour, a bar's parts are told apart by letters. */
#pragma once

#include "base/buffer.h"
#include "records/shares.h"

typedef struct {
    const char *letter, *colour;
} ShareStyle;

extern const ShareStyle share_styles[SHARE_COUNT];

/* A column of percentages: a share, or with level 2 a half of it. */
typedef struct {
    const char *heading;
    Share share;
    Subshare subshare; /* SUBSHARE_COUNT for the whole share */
} ShareColumn;

/* Each ends with one that has no heading. */
extern const ShareColumn level_1_columns[], level_2_columns[];

/* Rounded so that a row adds up to 100. -1 if it is unknown. */
int share_column_percent(const ShareColumn *column, const Shares *shares);
/* That of a stall, or with level 2 that of its larger half if this is known. */
const ShareColumn *share_column_of(const Shares *shares, Share stall, bool level_2);

/* Appends two spaces and a stacked bar. */
void share_style_put_bar(Buffer *out, const Shares *shares, int cells, bool colour);
