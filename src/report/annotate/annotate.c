#include "report/annotate/annotate.h"

#include "base/text.h"
#include "report/labels.h"
#include "report/rows.h"

#include <math.h>

void annotate_put_heading(const CostTable *table, const FunctionResult *function)
{
    Arena *arena = table->arena;
    Row own = row_of_function(table->result, function, false);
    const char *where = label_place(arena, result_place_of(function), function->line);
    buffer_format(table->out, "%s%s%s%s%s%s\n", table->colour ? BOLD : "",
                  text_printable(arena, function->name), table->colour ? PLAIN : "",
                  *where ? " (" : "", where, *where ? ")" : "");
    const char *part =
        isnan(own.weight) ? "" : arena_format(arena, "%.1f%% of the run", 100 * own.weight);
    if (function->inclusive)
        part = arena_format(arena, "%s, and %.1f%% with all that it calls", part,
                            100 * row_of_function(table->result, function, true).weight);
    prose_put(table->out, 2,
              arena_format(arena, "  %s%sIts own code is %s.%s", part, *part ? ". " : "",
                           prose_shares(arena, &own.shares),
                           result_is_undersampled(function)
                               ? " Little of it was sampled, so its figures are rough."
                               : ""));
}

bool *annotate_choose_rows(const CostTable *table, const bool *matters, size_t count, size_t reach)
{
    enum { FEW = 100, SHORTEST_GAP = 4 };
    bool *shown = ARENA_NEW(table->arena, bool, count);
    bool shows_all = count <= FEW || table->view.rows == SIZE_MAX;
    for (size_t i = 0, end = 0; i < count; i++) {
        if (!shows_all && !matters[i])
            continue;
        size_t start = i > end + reach + SHORTEST_GAP ? i - reach : end;
        end = i + reach + 1 < count ? i + reach + 1 : count;
        while (start < end)
            shown[start++] = true;
    }
    return shown;
}
