/* Folded stacks, for flame graphs: each line has a stack's frames from the outermost, joined by
 * semicolons, then a space and a count. */
#include "report/exports/exports.h"

#include <inttypes.h>
#include <string.h>

void export_folded(Buffer *out, Arena *arena, const RunStacks *stacks, StackEvent event)
{
    const CallTree *tree = stacks_merge_lines(arena, stacks->tree);
    char **names = ARENA_NEW(arena, char *, tree->functions.count);
    for (size_t i = 0; i < tree->functions.count; i++) {
        names[i] = arena_string(arena, stacks->labels[i]);
        for (char *mark = names[i]; (mark = strchr(mark, ';'));)
            *mark = ',';
    }
    LIST(int64_t) path = {0};
    for (size_t i = 0; i < tree->contexts.count; i++) {
        int64_t value = stack_event_value(&tree->contexts.items[i].cost, event);
        if (value == 0)
            continue;
        for (int64_t at = (int64_t)i; at != NO_VALUE; at = tree->contexts.items[at].parent)
            LIST_PUSH(arena, &path, tree->contexts.items[at].function);
        while (path.count > 0) {
            buffer_put(out, names[path.items[--path.count]]);
            buffer_put_char(out, path.count > 0 ? ';' : ' ');
        }
        buffer_format(out, "%" PRId64 "\n", value);
    }
}
