#include "cli/commands/adapt.h"

#include "records/json.h"
#include "train/flags/advisor_fine_tune.h"

#include <math.h>
#include <unistd.h>

static json_t *speedup_json(double speedup)
{
    return isnan(speedup) ? json_null() : json_fraction(speedup);
}

static void put_json(Buffer *text, const Adaptation *adaptation, const char *model)
{
    json_t *root =
        json_pack("{si sI sI so so so so}", "schema", 1, "small", (json_int_t)adaptation->small,
                  "large", (json_int_t)adaptation->large, "before",
                  speedup_json(adaptation->before), "after", speedup_json(adaptation->after),
                  "best", speedup_json(adaptation->best), "model", json_text(model));
    json_put_document(text, root);
}

static void put_text(Buffer *text, const Adaptation *adaptation, const char *model)
{
    buffer_format(text, "Adapted to %zu small and %zu large programs.\n", adaptation->small,
                  adaptation->large);
    if (isnan(adaptation->after)) {
        buffer_put(text, "With one program, there is none left to tell whether that helps, so no "
                         "model was written.\n");
        return;
    }
    buffer_format(
        text,
        "Measured speed of its safe flags against -O2, each program being left out in turn:\n"
        "  before  %.3fx\n  after   %.3fx\n  The best set for each would give %.3fx.\n",
        adaptation->before, adaptation->after, adaptation->best);
    if (!model)
        buffer_put(text,
                   "So adapting has not helped, and no model was written. Tune more programs.\n");
}

bool adapt_advisor(Invocation *invocation, const StringList *paths, const char *model)
{
    Arena *arena = invocation->arena;
    Error *error = invocation->error;
    if (!invocation->output)
        return invocation_usage_error(invocation, "name the model to write with -o");
    TuningDataset dataset = {0};
    for (size_t i = 0; i < paths->count; i++)
        if (!tuning_dataset_read(arena, paths->items[i], &dataset, error))
            return false;
    const Advisor *base = advisor_open(arena, model, error);
    Advisor adapted;
    Adaptation adaptation;
    if (!base || !advisor_fine_tune(arena, base, &dataset, &adapted, &adaptation, error))
        return false;
    const char *written = adaptation.after > adaptation.before ? invocation->output : NULL;
    if (written && !advisor_save(&adapted, written, error))
        return false;
    Buffer text = {0};
    (invocation_format_is(invocation, "json") ? put_json : put_text)(&text, &adaptation, written);
    invocation->output = NULL; /* the scores go to standard output */
    return invocation_write_output(invocation, STDOUT_FILENO, &text);
}
