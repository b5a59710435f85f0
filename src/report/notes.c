/* Each note starts a line, and is wrapped to REPORT_WIDTH. */
#include "report/rows.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    StringList *texts;
    const Listing *listing;
    const Result *result;
} Notes;

__attribute__((format(printf, 2, 3))) static void note(const Notes *notes, const char *format, ...)
{
    Arena *arena = notes->listing->arena;
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    LIST_PUSH(arena, notes->texts, text);
}

static void describe_basis(const Notes *notes, size_t compiled)
{
    const Result *result = notes->result;
    size_t others = notes->listing->rows.count - compiled;
    if (compiled == 0)
        note(notes, "Predicted from source for -%s on %s; nothing was run.", result->level,
             result->cpu);
    else
        note(notes, "Predicted from machine code for -%s on %s; nothing was run.", result->level,
             result->cpu);
    if (compiled > 0 && others > 0)
        note(notes, "* From source alone, since %zu got no machine code.", others);
    if (result->is_adapted)
        note(notes, "The model is this project's own, from `perfcast train --from`.");
}

static void describe_forecast(const Notes *notes)
{
    const Result *result = notes->result;
    const RowList *rows = &notes->listing->rows;
    const Measured *measured = NULL;
    size_t compiled = 0, unsure = 0, unchecked = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const FunctionResult *function = rows->items[i].function;
        compiled += function->basis == BASIS_COMPILED;
        unsure += !function->confidence.is_sure && !function->measured;
        unchecked += function->measured && !function->measured->is_checked;
        measured = measured ? measured : function->measured;
    }
    describe_basis(notes, compiled);
    bool is_known = result->learned_from != ORIGIN_PREDICTED;
    note(notes, "Ranges are 80%% intervals, against %s runs.",
         origin_name(is_known ? result->learned_from : ORIGIN_SIMULATED));
    if (measured)
        note(notes,
             "Figures marked %s are no forecast: they are from the saved run, on %s, with the "
             "function's part of it.",
             origin_name(measured->origin), measured->cpu);
    if (unchecked > 0)
        note(notes,
             "For %zu of those only the source is known to be as it was in that run: there was no "
             "machine code to check.",
             unchecked);
    if (unsure > 0)
        note(notes, "Where the bottleneck depends on the data, `perfcast measure` will tell.");
}

static void describe_scaling(const Notes *notes)
{
    const RowList *rows = &notes->listing->rows;
    double farthest = 1;
    for (size_t i = 0; i < rows->count; i++) {
        double sum = rows->items[i].function->scaled_from;
        farthest = sum > 0 && fabs(sum - 1) > fabs(farthest - 1) ? sum : farthest;
    }
    if (farthest != 1)
        note(notes,
             "A function marked ? has shares that do not add up in the export (%.0f%% at worst). "
             "They are scaled to 100%%, so they are rough; a longer collection may steady them.",
             100 * farthest);
}

const char *notes_on_source(Arena *arena, const Result *result)
{
    Origin origin = result_origin(result);
    if (origin == ORIGIN_CLOCK)
        return arena_format(arena, "Real CPU time, from the %s.", result->clock->source);
    if (result->import)
        return arena_format(arena, "These figures are imported from %s. CPU: %s.",
                            result->import->source, result->cpu);
    if (origin == ORIGIN_COUNTED)
        return arena_format(arena, "Counted by the hardware of %s.", result->cpu);
    return arena_format(arena, "Simulated on a model of %s%s, not read from hardware counters.",
                        result->cpu,
                        result->is_steady ? ", over several placements of the code" : "");
}

StringList notes_for_export(Arena *arena, const Result *result, const char *unit)
{
    StringList notes = {0};
    LIST_PUSH(arena, &notes, text_printable(arena, notes_on_source(arena, result)));
    LIST_PUSH(arena, &notes, arena_format(arena, "Costs are in %s.", unit));
    for (size_t i = 0; i < result->warnings.count; i++)
        LIST_PUSH(arena, &notes, text_printable(arena, result->warnings.items[i].message));
    return notes;
}

static void describe_import(const Notes *notes)
{
    const ImportNote *import = notes->result->import;
    note(notes, "%s", notes_on_source(notes->listing->arena, notes->result));
    if (import->weighted_by)
        note(notes, "Weight is a %s's part of the %s in the export's rows.",
             notes->listing->view.by == BY_LINE ? "line" : "function", import->weighted_by);
    describe_scaling(notes);
}

static void describe_cpu(const Notes *notes)
{
    const Result *result = notes->result;
    note(notes, "%s", notes_on_source(notes->listing->arena, result));
    if (result->cpu_note)
        note(notes, "Caution about %s: %s.", result->cpu, result->cpu_note);
    if (result->host && result->host_table)
        note(notes, "The program ran on another CPU, %s; `--cpu host` models it with %s.",
             result->host, result->host_table);
    else if (result->host)
        note(notes, "The program ran on another CPU, %s.", result->host);
}

static void describe_counts(const Notes *notes, bool counted)
{
    Arena *arena = notes->listing->arena;
    const RunTotal *total = notes->result->total;
    const char *basis = "";
    if (counted)
        basis = arena_format(arena, ", from %" PRIu64 " samples", total->samples);
    else if (total->detailed_instructions < total->instructions)
        basis =
            arena_format(arena, ", scaled from a sample of %" PRIu64, total->detailed_instructions);
    if (total->instructions == COUNT_UNKNOWN || total->instructions == 0 || total->cycles == 0)
        note(notes, "%" PRIu64 " cycles%s.", total->cycles, basis);
    else
        note(notes, "%" PRIu64 " instructions in %" PRIu64 " cycles (IPC %.2f)%s.",
             total->instructions, total->cycles,
             (double)total->instructions / (double)total->cycles, basis);
    if (result_has_kernel(notes->result))
        note(notes,
             "System calls and page faults add %" PRIu64
             " cycles in the kernel. They count in each "
             "function's part of the run, but not in its shares.",
             total->kernel_cycles);
    if (counted || total->unknown_instructions == 0)
        return;
    double percent =
        100 * (double)total->unknown_instructions / fmax((double)total->detailed_instructions, 1);
    note(notes, "%" PRIu64 " of the simulated instructions (%s%.1f%%) have no timings.",
         total->unknown_instructions, percent < 0.1 ? "under " : "", fmax(percent, 0.1));
}

static void describe_undersampled_rows(const Notes *notes, bool counted)
{
    const RowList *rows = &notes->listing->rows;
    bool has_undersampled = false;
    for (size_t i = 0; i < rows->count; i++)
        has_undersampled |= result_is_undersampled(rows->items[i].function);
    if (has_undersampled && counted)
        note(notes,
             "A function marked ? has a share with a standard error above %.1f points; run for "
             "longer, or use `--repeat 10`.",
             100 * UNDERSAMPLED_ERROR);
    else if (has_undersampled)
        note(notes,
             "A function marked ? had under %d instructions in the sample, so its figures are "
             "rough; `--density 8` times more, and `--full` all.",
             UNDERSAMPLED_INSTRUCTIONS);
}

static void describe_spread(const Notes *notes, const Spread *spread)
{
    if (spread->kept < spread->runs)
        note(notes, "The mean of %d runs, after dropping %d of %d as outliers.", spread->kept,
             spread->runs - spread->kept, spread->runs);
    else
        note(notes, "The mean of %d run%s, with no outliers.", spread->kept,
             spread->kept == 1 ? "" : "s");
    if (spread->kept > 1)
        note(notes, "Cycles vary by %.1f%% (standard deviation).%s",
             100 * fraction_as_stored(spread->cycles),
             notes->listing->view.by == BY_LINE
                 ? ""
                 : " Spread is that of the least steady share, in points.");
}

static void describe_run(const Notes *notes)
{
    const Result *result = notes->result;
    bool counted = result_origin(result) == ORIGIN_COUNTED;
    describe_cpu(notes);
    if (result->inside)
        note(notes, "Only what ran inside %s is counted.", result->inside);
    describe_counts(notes, counted);
    describe_undersampled_rows(notes, counted);
    if (result->total->spread)
        describe_spread(notes, result->total->spread);
    if (result->clock)
        note(notes,
             "Real is CPU time in a native run on %s, at %.2f GHz, from %" PRIu64 " samples of the "
             "%s. Model is how far the simulated cycles are from that, with ! where they disagree.",
             result->clock->cpu, result->clock->hertz / 1e9, result->clock->samples,
             result->clock->source);
    const SystemTime *system = result->total->system_time;
    if (system && system->seconds < SYSTEM_TIME_FLOOR)
        note(notes, "System time, which the shares leave out: %.3f s.", system->seconds);
    else if (system)
        note(notes,
             "System time, which the shares leave out: %.3f s, about %.0f%% of the CPU time.",
             system->seconds, fmin(100 * system->weight, 99));
    note(notes, "The program's exit status was %d.", result->total->exit_status);
}

/* Says what the columns hold, and where the result could not give what the view asked for. */
static void describe_view(const Notes *notes)
{
    const Listing *listing = notes->listing;
    bool has_lines = false, has_inclusive = false;
    for (size_t i = 0; i < notes->result->functions.count; i++) {
        has_lines |= notes->result->functions.items[i].lines.count > 0;
        has_inclusive |= notes->result->functions.items[i].inclusive != NULL;
    }
    if (listing->view.by == BY_LINE && !has_lines)
        note(notes, "No line is known%s.",
             notes->result->total ? ": build the program with -g" : ": the export has none");
    if (listing->view.inclusive && !has_inclusive)
        note(notes, "This result has no inclusive figures, so functions are ranked by their own.");
    else if (has_inclusive && listing->view.by != BY_LINE &&
             (!notes->result->clock || listing->view.inclusive))
        note(notes, "Incl. is a function's cycles with all that it calls; the shares are %s.",
             listing->view.inclusive ? "of those" : "of its own");
    bool has_level_2 = rows_have_subshare(listing, SUBSHARE_MEMORY) ||
                       rows_have_subshare(listing, SUBSHARE_FETCH_LATENCY);
    if (listing->view.level_2 && !has_level_2)
        note(notes, "This result has no level 2.");
    const View *view = &listing->view;
    const char *others = arena_format(
        listing->arena, "%s%s%s%s%s%s", has_lines && view->by != BY_LINE ? ", --by line" : "",
        notes->result->assembly ? ", --by instruction" : "",
        notes->result->calls ? ", --by caller, --by stack" : "",
        notes->result->data.count > 0 ? ", --by data" : "",
        has_inclusive && !view->inclusive && view->by != BY_LINE ? ", --sort inclusive" : "",
        has_level_2 && !view->level_2 ? ", --level 2" : "");
    if (*others)
        note(notes, "Other views:%s.%s", others + 1,
             notes->result->total ? " `perfcast show` reads a run from -o FILE.json, and with "
                                    "--function NAME annotates its source."
                                  : "");
}

StringList notes_on_origin(const Listing *listing)
{
    const Result *result = listing->result;
    StringList texts = {0};
    Notes notes = {&texts, listing, result};
    if (result->total || result->import)
        (result->total ? describe_run : describe_import)(&notes);
    else if (listing->rows.count > 0)
        describe_forecast(&notes);
    if (result->workload_class != WORKLOAD_CLASS_ANY)
        note(&notes, "Bottlenecks are by the thresholds for %s programs.",
             workload_class_name(result->workload_class));
    return texts;
}

void report_warnings(Buffer *out, const Warnings *warnings)
{
    Arena scratch = {0};
    for (size_t i = 0; i < warnings->count; i++) {
        const Warning *warning = &warnings->items[i];
        prose_put(out, 2,
                  arena_format(&scratch, "%s: %s",
                               warning_is_unfit(warning->kind) ? "Warning" : "Note",
                               warning->message));
    }
    arena_free(&scratch);
}

void report_notes(Buffer *out, const Listing *listing)
{
    const Result *result = listing->result;
    StringList texts = notes_on_origin(listing);
    if (result->total || result->import)
        describe_view(&(Notes){&texts, listing, result});
    buffer_put(out, texts.count > 0 ? "\n" : "");
    for (size_t i = 0; i < texts.count; i++)
        prose_put(out, 0, texts.items[i]);
    buffer_put(out, result->warnings.count > 0 ? "\n" : "");
    report_warnings(out, &result->warnings);
    prose_put_skipped(out, result->skipped.items, result->skipped.count,
                      result_origin(result) != ORIGIN_PREDICTED, "--format csv");
}
