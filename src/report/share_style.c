#include "report/share_style.h"

#include "report/prose.h"

const ShareStyle share_styles[SHARE_COUNT] = {
    [SHARE_RETIRING] = {"Retiring", "=", "\033[32m"},
    [SHARE_FRONT_END] = {"Front-End", "F", "\033[34m"},
    [SHARE_BAD_SPECULATION] = {"Bad Spec", "S", "\033[33m"},
    [SHARE_BACK_END] = {"Back-End", "B", "\033[31m"},
};

void share_style_put_bar(Buffer *out, const Shares *shares, int cells, bool colour)
{
    int parts[SHARE_COUNT];
    shares_round(shares, cells, parts);
    buffer_put(out, "  ");
    for (Share share = 0; share < SHARE_COUNT; share++) {
        buffer_put(out, colour ? share_styles[share].colour : "");
        for (int i = 0; i < parts[share]; i++)
            buffer_put(out, colour ? "█" : share_styles[share].letter);
    }
    buffer_put(out, colour ? PLAIN : "");
}
