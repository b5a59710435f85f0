/* A window's chance is in proportion to how much of the run it stands for, up to 1, and it stays
 * while its draw is below that. So the sample does not depend on the order of the processes. */
#include "profile/windows.h"

#include <math.h>
#include <stdlib.h>

/* Steps of the golden ratio spread a process's draws evenly, however many there are. */
static double draw_of(const KeptWindow *window)
{
    const double golden_ratio = 1.6180339887498949, other_step = 1.4142135623730951;
    return fmod(window->process * other_step + (double)window->number * golden_ratio, 1);
}

static double chance_of(const KeptWindows *kept, const KeptWindow *window)
{
    enum { FIRST_SPACING = 4 };
    return fmin(ldexp(window->own_scale / FIRST_SPACING, -kept->halvings), 1);
}

bool kept_windows_want(const KeptWindows *kept, const KeptWindow *window)
{
    return draw_of(window) < chance_of(kept, window);
}

static void thin_out(KeptWindows *kept)
{
    kept->halvings++;
    size_t count = 0;
    for (KeptWindow *window = kept->windows; window < kept->windows + kept->count; window++)
        if (kept_windows_want(kept, window))
            kept->windows[count++] = *window;
        else
            arena_free(&window->arena);
    kept->count = count;
}

void kept_windows_add(KeptWindows *kept, KeptWindow window)
{
    if (!kept_windows_want(kept, &window)) {
        arena_free(&window.arena);
        return;
    }
    kept->windows[kept->count++] = window;
    while (kept->count == MOST_KEPT_WINDOWS)
        thin_out(kept);
}

static int by_place_in_run(const void *left, const void *right)
{
    const KeptWindow *a = left, *b = right;
    return a->process != b->process ? (a->process > b->process) - (a->process < b->process)
                                    : (a->number > b->number) - (a->number < b->number);
}

void kept_windows_finish(KeptWindows *kept)
{
    qsort(kept->windows, kept->count, sizeof *kept->windows, by_place_in_run);
    for (KeptWindow *window = kept->windows; window < kept->windows + kept->count; window++)
        window->scale = window->own_scale / chance_of(kept, window);
}

void kept_windows_free(KeptWindows *kept)
{
    for (size_t i = 0; i < kept->count; i++)
        arena_free(&kept->windows[i].arena);
}
