/* How each share looks in a terminal. Without colour, a bar's parts are told apart by letters. */
#pragma once

#include "base/buffer.h"
#include "records/shares.h"

typedef struct {
    const char *heading, *letter, *colour;
} ShareStyle;

extern const ShareStyle share_styles[SHARE_COUNT];

/* Appends two spaces and a stacked bar. */
void share_style_put_bar(Buffer *out, const Shares *shares, int cells, bool colour);
