#include "report/advice_view.h"

#include "base/text.h"

#include <math.h>

static void put_speedup(Buffer *out, Estimate speedup)
{
    buffer_format(out, "%.2fx (90%% interval: %.2fx to %.2fx)", speedup.value, speedup.low,
                  speedup.high);
}

static void put_loop(Buffer *out, const AdvisedLoop *loop)
{
    buffer_put(out, "  ");
    text_put_printable(out, loop->file);
    buffer_format(out, ":%d in ", loop->line);
    text_put_printable(out, loop->function);
    buffer_format(out, ": %s", loop->change);
    if (loop->after > 0)
        buffer_format(out, "; in a what-if replay, %.1f cycles become %.1f", loop->before,
                      loop->after);
    buffer_put_char(out, '\n');
}

static void put_sentences(Buffer *out, const char *text)
{
    text_put_printable(out, text);
    buffer_put_char(out, '\n');
}

void report_advice(Buffer *out, const Advice *advice, bool verbose)
{
    if (!isnan(advice->chosen.speedup.value)) {
        buffer_put(out, "Predicted speed against -O2: ");
        put_speedup(out, advice->chosen.speedup);
        buffer_put_char(out, '\n');
    }
    for (size_t i = 0; i < advice->loops.count; i++)
        put_loop(out, &advice->loops.items[i]);
    if (advice->other_compiler.command) {
        buffer_format(out, "Another compiler may be faster still. `%s %s` is predicted at ",
                      advice->other_compiler.command, advice->other_compiler.set.flags);
        put_speedup(out, advice->other_compiler.set.speedup);
        buffer_put_char(out, '\n');
    }
    for (size_t i = 0; verbose && i < advice->candidates.count; i++) {
        buffer_put(out, i == 0 ? "Candidates:\n  " : "  ");
        put_speedup(out, advice->candidates.items[i].speedup);
        buffer_format(out, "  %s\n", advice->candidates.items[i].flags);
    }
    for (size_t i = 0; i < advice->notes.count; i++)
        put_sentences(out, advice->notes.items[i]);
    for (size_t i = 0; i < advice->warnings.count; i++)
        put_sentences(out, advice->warnings.items[i].message);
    if (advice->builds == 0)
        buffer_put(out, "Nothing was compiled or run.\n");
    else
        buffer_format(out, "Compiled %d time%s with %s; nothing was run.\n", advice->builds,
                      advice->builds == 1 ? "" : "s", advice->compiler);
}
