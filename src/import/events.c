/* The formulas are linear, so adding two rows' slots is the same as adding their counts. */
#include "import/events.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

/* A word that is not a modifier may be a unit that we do not know. */
static bool changes_count(const char *modifier)
{
    static const char *const filters[] = {"cmask", "inv", "edge", "any"};
    if (!isalpha((unsigned char)*modifier))
        return true;
    for (size_t i = 0; i < COUNT_OF(filters); i++)
        if (strncasecmp(modifier, filters[i], strlen(filters[i])) == 0)
            return !strchr(modifier, '=') || strcmp(strchr(modifier, '='), "=0") != 0;
    return false;
}

TopDownEvent event_find(Arena *arena, const char *name)
{
    static const char marks[] = "/:, ";
    char *rest, *word = strtok_r(arena_string(arena, name), marks, &rest);
    if (word && (strcmp(word, "cpu") == 0 || strcmp(word, "cpu_core") == 0))
        word = strtok_r(NULL, marks, &rest);
    if (!word)
        return EVENT_NONE;
    for (const char *modifier; (modifier = strtok_r(NULL, marks, &rest));)
        if (changes_count(modifier))
            return EVENT_NONE;
    size_t length = strlen(word);
    if (length > 3 && strcasecmp(word + length - 3, "_PS") == 0)
        word[length - 3] = '\0';
    for (TopDownEvent event = 0; event < EVENT_COUNT; event++)
        for (const char *const *spelling = event_names(event); *spelling; spelling++)
            if (strcasecmp(word, *spelling) == 0)
                return event;
    return EVENT_NONE;
}

const EventFormula *event_formula(Arena *arena, unsigned present, const char **missing)
{
    const EventFormula *nearest = event_formulas;
    for (FormulaKind kind = 0; kind < FORMULA_COUNT; kind++) {
        const EventFormula *formula = &event_formulas[kind];
        if ((formula->needs & ~present) == 0)
            return formula;
        if (__builtin_popcount(formula->needs & present) >=
            __builtin_popcount(nearest->needs & present))
            nearest = formula;
    }
    *missing = "";
    for (TopDownEvent event = 0; event < EVENT_COUNT; event++)
        if (nearest->needs & ~present & 1U << event)
            *missing =
                arena_format(arena, "%s%s%s", *missing, **missing ? ", " : "", *event_names(event));
    return NULL;
}

ImportNote event_note(Arena *arena, const EventFormula *formula, const char *tool)
{
    return (ImportNote){arena_format(arena, "%s's event counts, by %s", tool, formula->title),
                        formula->weighted_by};
}

void event_fill_row(Arena *arena, const EventFormula *formula, const double counts[EVENT_COUNT],
                    ImportRow *row)
{
    row->cycles = counts[EVENT_CYCLES];
    row->instructions = counts[EVENT_INSTRUCTIONS];
    row->weight = formula_apply(formula, counts, row->amounts);
    for (TopDownEvent event = 0; event < EVENT_COUNT && !row->problem; event++)
        if (formula->needs & 1U << event && isnan(counts[event]))
            row->problem = arena_format(arena, "it has no count of %s", *event_names(event));
}
