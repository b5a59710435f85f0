#include "report/share_style.h"

#include "report/prose.h"

const ShareStyle share_styles[SHARE_COUNT] = {
    [SHARE_RETIRING] = {"=", "\033[32m"},
    [SHARE_FRONT_END] = {"F", "\033[34m"},
    [SHARE_BAD_SPECULATION] = {"S", "\033[33m"},
    [SHARE_BACK_END] = {"B", "\033[31m"},
};

const ShareColumn level_1_columns[] = {
    {"Retiring", SHARE_RETIRING, SUBSHARE_COUNT},
    {"Front-End", SHARE_FRONT_END, SUBSHARE_COUNT},
    {"Bad Spec", SHARE_BAD_SPECULATION, SUBSHARE_COUNT},
    {"Back-End", SHARE_BACK_END, SUBSHARE_COUNT},
    {NULL},
};
const ShareColumn level_2_columns[] = {
    {"Retiring", SHARE_RETIRING, SUBSHARE_COUNT},
    {"Fetch Lat", SHARE_FRONT_END, SUBSHARE_FETCH_LATENCY},
    {"Fetch BW", SHARE_FRONT_END, SUBSHARE_FETCH_BANDWIDTH},
    {"Bad Spec", SHARE_BAD_SPECULATION, SUBSHARE_COUNT},
    {"Memory", SHARE_BACK_END, SUBSHARE_MEMORY},
    {"Core", SHARE_BACK_END, SUBSHARE_CORE},
    {NULL},
};

int share_column_percent(const ShareColumn *column, const Shares *shares)
{
    int wholes[SHARE_COUNT], halves[SUBSHARE_COUNT];
    shares_round(shares, 100, wholes);
    shares_round_subshares(shares, 100, halves);
    return column->subshare == SUBSHARE_COUNT ? wholes[column->share] : halves[column->subshare];
}

const ShareColumn *share_column_of(const Shares *shares, Share stall, bool level_2)
{
    const ShareColumn *largest = &level_1_columns[stall];
    int most = -1;
    for (const ShareColumn *column = level_2_columns; level_2 && column->heading; column++)
        if (column->share == stall && share_column_percent(column, shares) > most) {
            most = share_column_percent(column, shares);
            largest = column;
        }
    return largest;
}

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
