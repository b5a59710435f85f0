/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decides which parts of a run perfcast sees.
 *
 * After its startup, a run goes through short sampling periods of four stages. A skip keeps the
 * large caches up to date, the warming restores the small ones and the predictors, the lead-in gets
 * the pipeline and the prefetchers going, and the window is timed. The code logs its passes all the
 * while.
 *
 * Later the periods come in bursts, with untraced stretches between them. Going into or out of one
 * discards every translation, so a stretch grows with the run and with the amount of hot code. */
#include "tracer/tracer.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_options.h"

/* From Valgrind's core. The version for tools works only in a client request. */
extern void VG_(discard_translations)(Addr start, ULong size, const HChar *who);

/* Lengths are in instructions. That of a skip or a stretch is drawn evenly from half to one and a
 * half times its mean, so that windows cannot fall into step with a loop. */
enum {
    STARTUP_LENGTH = 20 * 1000 * 1000,
    SKIP_AND_WARM_LENGTH = 440 * 1000,
    WARM_PER_BLOCK = 250, /* that ran in the skip: more branches take longer to learn */
    SHORTEST_WARM = 40 * 1000,
    LONGEST_WARM = 320 * 1000,
    LEAD_IN_LENGTH = 1000,
    WINDOW_LENGTH = 12 * 1000,
    MEAN_PERIOD_LENGTH = SKIP_AND_WARM_LENGTH + LEAD_IN_LENGTH + WINDOW_LENGTH,
    EARLY_PERIODS = 1000 * 1000 * 1000 / MEAN_PERIOD_LENGTH,

    REFILL_LENGTH = 6 * 1000 * 1000, /* the skip that opens a burst */
    BURST_PERIODS = 8,
    SHORTEST_STRETCH = 30 * 1000 * 1000,
    RUN_PER_STRETCH = 64,
    STRETCH_PER_TRANSLATION = 50 * 1000,
    BLOCKS_PER_CHECK = 1000 * 1000,
};

/* The stages in which no passes are sent. The others are the phases. */
enum { STAGE_SKIP = PHASE_COUNT, STAGE_UNTRACED };

static struct {
    SamplerOptions options;
    UInt stage;
    Long left;         /* instructions in this stage */
    Long done;         /* instructions so far */
    Long stretch;      /* instructions in the last untraced stretch */
    UInt periods_left; /* before the next untraced stretch */
    Long warm;         /* instructions in the last warming */
    UInt weight;
    UInt seed;
    Long translations; /* since the last stretch began */
    ULong next_check;  /* in blocks */
    Bool code_counts;  /* the translations only count their passes */
    Bool frames_known; /* perfcast has seen every call and return since we sent the frames */
} sampler;

/* Not for use from translated code. */
static void update_translations(void)
{
    Bool counts = sampler.stage == STAGE_UNTRACED;
    VG_(clo_px_file_backed) = counts ? VexRegUpdUnwindregsAtMemAccess : VexRegUpdAllregsAtEachInsn;
    if (counts != sampler.code_counts)
        VG_(discard_translations)(0, 1ULL << 62, "tracer");
    sampler.code_counts = counts;
}

static void begin(UInt stage, Long length)
{
    sampler.stage = stage;
    sampler.left = length;
}

void sampler_start(SamplerOptions options)
{
    sampler.options = options;
    sampler.done = sampler.translations = 0;
    sampler.periods_left = EARLY_PERIODS;
    sampler.warm = SHORTEST_WARM;
    sampler.weight = sampler.seed = 1;
    begin(PHASE_STARTUP, STARTUP_LENGTH);
    update_translations();
}

Bool sampler_translate(void)
{
    sampler.translations++;
    return !sampler.code_counts;
}

static Long draw_length(Long mean)
{
    enum { BITS = 16 };
    return mean / 2 + (mean * (VG_(random)(&sampler.seed) >> (32 - BITS)) >> BITS);
}

static void begin_skip(Long length)
{
    begin(STAGE_SKIP, length);
    trace_log_forget_lines();
}

static void begin_stretch(void)
{
    /* The translations before the first stretch include all the code that ran only once. */
    Long mean = sampler.weight > 1 ? sampler.translations * STRETCH_PER_TRANSLATION : 0;
    mean = VG_MAX(mean, VG_MAX(SHORTEST_STRETCH, sampler.done / RUN_PER_STRETCH));
    begin(STAGE_UNTRACED, draw_length(mean));
    trace_log_send_counts();
    sampler.stretch = sampler.translations = 0;
}

static void begin_burst(void)
{
    sampler.weight = 1 + (sampler.stretch + REFILL_LENGTH) / (BURST_PERIODS * MEAN_PERIOD_LENGTH);
    sampler.periods_left = BURST_PERIODS - 1;
    sampler.done += sampler.stretch;
    begin_skip(REFILL_LENGTH);
}

static void begin_next_stage(void)
{
    if (sampler.stage == STAGE_SKIP) {
        Long wanted = WARM_PER_BLOCK * trace_log_send_counts().blocks;
        sampler.warm = VG_MIN(VG_MAX(wanted, SHORTEST_WARM), LONGEST_WARM);
        begin(PHASE_WARM, sampler.warm);
    } else if (sampler.stage == PHASE_WARM) {
        begin(PHASE_LEAD_IN, LEAD_IN_LENGTH);
    } else if (sampler.stage == PHASE_LEAD_IN) {
        begin(PHASE_WINDOW, WINDOW_LENGTH);
    } else if (sampler.periods_left > 0) {
        sampler.periods_left--;
        begin_skip(draw_length(SKIP_AND_WARM_LENGTH - sampler.warm));
    } else {
        begin_stretch();
    }
}

/* Only in the timed phases does perfcast follow calls. */
static void keep_frames_known(void)
{
    Bool timed = sampler.stage < PHASE_COUNT && sampler.stage != PHASE_WARM;
    if (timed && !sampler.frames_known)
        shadow_stack_send();
    sampler.frames_known = timed;
}

void sampler_change_stack(void)
{
    sampler.frames_known = False;
    keep_frames_known();
}

/* What lies outside the measured function only warms the large caches, and uses up no stage. */
void sampler_drain(Addr next)
{
    float_modes_check();
    if (sampler.stage == STAGE_UNTRACED || (sampler.options.focus && !trace_log_has_focus())) {
        trace_log_skip();
        sampler.frames_known = False;
    } else {
        Long length = sampler.stage == STAGE_SKIP
                          ? trace_log_skip()
                          : trace_log_send(sampler.stage, sampler.weight, next);
        sampler.done += length;
        sampler.left -= length;
        if (sampler.left <= 0 && !sampler.options.full)
            begin_next_stage();
    }
    keep_frames_known();
}

void sampler_pause(ULong blocks)
{
    if (sampler.stage != STAGE_UNTRACED || (sampler.code_counts && blocks < sampler.next_check))
        return;
    sampler.next_check = blocks + BLOCKS_PER_CHECK;
    trace_log_skip();
    sampler.stretch += trace_log_send_counts().instructions;
    if (sampler.stretch >= sampler.left)
        begin_burst();
    update_translations();
}

void sampler_flush(void)
{
    sampler_drain(0);
    Long counted = trace_log_send_counts().instructions;
    sampler.stretch += sampler.stage == STAGE_UNTRACED ? counted : 0;
    channel_flush();
}
