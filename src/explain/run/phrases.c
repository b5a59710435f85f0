/* How a run's findings name numbers, places and data. */
#include "explain/run/review.h"

#include "base/files/file.h"
#include "records/function_names.h"

#include <math.h>
#include <string.h>

const char *phrase_percent(const RunReview *review, double part)
{
    return PHRASE(review, "%.*f%%", part < 0.0995, 100 * fmin(part, 1));
}

const char *phrase_share(const RunReview *review, double cycles)
{
    return phrase_percent(review, cycles / review->run->cycles);
}

const char *phrase_count(const RunReview *review, double count)
{
    if (count >= 995e3)
        return count >= 995e6 ? PHRASE(review, "%.1f billion", count / 1e9)
                              : PHRASE(review, "%.*f million", count < 9.95e6, count / 1e6);
    double unit = count >= 1000 ? pow(10, floor(log10(count)) - 1) : 1;
    return text_count(review->arena, round(count / unit) * unit);
}

const char *phrase_list(const RunReview *review, const StringList *items)
{
    const char *text = "";
    for (size_t i = 0; i < items->count; i++)
        text = PHRASE(review, "%s%s%s", text,
                      i == 0                  ? ""
                      : i + 1 == items->count ? " and "
                                              : ", ",
                      items->items[i]);
    return text;
}

const char *phrase_function(const RunReview *review, const ProfileFunction *function)
{
    return PHRASE(review, "`%s`", name_shorten(review->arena, function->name));
}

const char *phrase_place(const RunReview *review, const InstructionProfile *site)
{
    SourceLine source = profile_own_line(review->run->profile, site);
    return PHRASE(review, "%s (%s:%d)",
                  phrase_function(review, profile_own_function(review->run->profile, site)),
                  file_name(source.file), source.line);
}

const char *phrase_lines(const RunReview *review, const Suspects *suspects)
{
    bool is_spread = false;
    EACH_SUSPECT(suspect, suspects)
        is_spread |= suspect->instruction->own != suspects->items->instruction->own ||
                     strcmp(suspect->source.file, suspects->items->source.file) != 0;
    StringList lines = {0};
    EACH_SUSPECT(suspect, suspects)
        strings_add_once(review->arena, &lines,
                         is_spread ? phrase_place(review, suspect->instruction->site)
                                   : PHRASE(review, "%d", suspect->source.line));
    return PHRASE(review, "%s %s",
                  is_spread         ? "in"
                  : lines.count > 1 ? "on lines"
                                    : "on line",
                  phrase_list(review, &lines));
}

const char *phrase_data(const RunReview *review, const ObservedData *data)
{
    if (data->kind == DATA_HEAP)
        return PHRASE(review, "the block%s from %s", data->count == 1 ? "" : "s",
                      data->site ? phrase_place(review, data->site) : "a library");
    return data->kind == DATA_GLOBAL ? PHRASE(review, "`%s`", data->name) : data->name;
}

const char *phrase_access(const RunReview *review, const ObservedInstruction *instruction)
{
    const char *name = observed_field(review->run, instruction)->name;
    return name ? PHRASE(review, "`%s`", name)
                : phrase_data(review, observed_usual_data(instruction));
}

const char *phrase_fix(const RunReview *review, const Proposal *proposal)
{
    static const struct {
        const char *c, *rust;
    } idioms[] = {
        {"setvbuf", "BufReader or BufWriter"},
        {"keep freed ones on a list", "an arena, or another #[global_allocator]"},
        {"-fprofile-use", "-Cprofile-generate and -Cprofile-use"},
        {"-flto", "-Clto=fat with -Ccodegen-units=1"},
        {"-mbranches-within", "-Cllvm-args=-x86-branches-within-32B-boundaries"},
        {"-mpopcnt", "-Ctarget-feature=+popcnt"},
        {"static inline", "#[inline]"},
        {"always_inline", "#[inline(always)]"},
        {"__builtin_expect", "a #[cold] function for the rare case"},
        {"__builtin_prefetch", "_mm_prefetch from std::arch"},
        {"__builtin_ctzll", "trailing_zeros"},
        {"restrict", "iterators over slices, which need no bounds checks"},
    };
    if (file_has_suffix(profile_own_line(review->run->profile, proposal->site).file, ".rs"))
        for (size_t i = 0; i < COUNT_OF(idioms); i++)
            if (strstr(proposal->fix, idioms[i].c))
                return PHRASE(review, "%s; in Rust, use %s", proposal->fix, idioms[i].rust);
    return proposal->fix;
}
