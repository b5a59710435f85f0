/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decides which parts of a run perfcast sees.
 *
 * After its startup, a run goes through short sampling periods of five stages. A skip keeps the
 * large caches up to date, the next two stages restore the branch predictor and then the small
 * caches, the lead-in gets the pipeline and the prefetchers going, and the window is timed. The
 * code logs its passes all the while. The first periods are shorter, for the sake of brief runs.
 *
 * Later the periods come in bursts, with untraced stretches between them. Going into or out of one
 * discards every translation, so a stretch grows with the run and with the amount of hot code. */
#include "tracer/tracer.h"

#include "libvex_guest_amd64.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_machine.h"
#include "pub_tool_options.h"

/* From Valgrind's core. The version for tools works only in a client request. */
extern void VG_(discard_translations)(Addr start, ULong size, const HChar *who);

/* Lengths are in instructions. That of a skip or a stretch is drawn evenly from half to one and a
 * half times its mean, so that windows cannot fall into step with a loop. */
enum {
    STARTUP_LENGTH = 2 * 1000 * 1000,
    BRANCHES_PER_BLOCK = 150, /* that ran in the skip: more branches take longer to learn */
    SHORTEST_BRANCHES = 80 * 1000,
    LONGEST_BRANCHES = 200 * 1000,
    WARM_LENGTH = 6000,
    LEAD_IN_LENGTH = 1000,
    WINDOW_LENGTH = 6000,
    WINDOW_OVERRUN = 1500, /* or code in long blocks would get more than its part of the sample */
    LONGEST_WEIGHT = 8,
    PERIODS_PER_WEIGHT = 40,
    TRACED_LENGTH = 600 * 1000 * 1000,

    REFILL_LENGTH = 6 * 1000 * 1000, /* the skip that opens a burst */
    BURST_PERIODS = 16,
    BURST_WEIGHT = 4,
    SHORTEST_STRETCH = 40 * 1000 * 1000,
    RUN_PER_STRETCH = 32,
    STRETCH_PER_TRANSLATION = 100 * 1000,
    RUN_PER_STACK = 256, /* how often a stretch tells which calls it is in */
    BLOCKS_PER_CHECK = 1000 * 1000,
};

/* The stages in which no passes are sent. The others are the phases. */
enum { STAGE_SKIP = PHASE_COUNT, STAGE_UNTRACED };

static struct {
    SamplerOptions options;
    UInt stage;
    Long left;         /* instructions in this stage */
    Long done;         /* instructions so far */
    Long due;          /* what that should be at the end of this period */
    Long stretch;      /* instructions in the last untraced stretch */
    Long placed;       /* those of them whose calls have been sent */
    UInt periods_left; /* at this weight */
    Bool in_bursts;
    Long branches; /* instructions that last trained the predictor */
    UInt weight;
    UInt seed;
    Long translations; /* since the last stretch began */
    ULong next_check;  /* in blocks */
    ThreadId thread;
    Bool is_new_thread;  /* none of its passes have been sent since it took over */
    Bool code_counts;    /* the translations only count their passes */
    Bool logs_denormals; /* the translations do */
    Bool frames_known;   /* perfcast has seen every call and return since we sent the frames */
} sampler;

/* Not for use from translated code. */
static void update_translations(void)
{
    Bool counts = sampler.stage == STAGE_UNTRACED, denormals = float_modes_has_denormals();
    VG_(clo_px_file_backed) = counts ? VexRegUpdUnwindregsAtMemAccess : VexRegUpdAllregsAtEachInsn;
    if (counts != sampler.code_counts || denormals != sampler.logs_denormals)
        VG_(discard_translations)(0, 1ULL << 62, "tracer");
    sampler.code_counts = counts;
    sampler.logs_denormals = denormals;
}

static void begin(UInt stage, Long length)
{
    sampler.stage = stage;
    sampler.left = length;
    *values_wanted() = stage == PHASE_STARTUP || stage == PHASE_WINDOW;
}

void sampler_start(SamplerOptions options)
{
    sampler.options = options;
    sampler.done = sampler.translations = 0;
    sampler.due = (Long)STARTUP_LENGTH * options.density;
    sampler.periods_left = PERIODS_PER_WEIGHT * options.density;
    sampler.in_bursts = False;
    sampler.branches = 0;
    sampler.weight = sampler.seed = 1;
    begin(PHASE_STARTUP, sampler.due);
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
    Long mean = sampler.in_bursts ? sampler.translations * STRETCH_PER_TRANSLATION : 0;
    mean = VG_MAX(mean, VG_MAX(SHORTEST_STRETCH, sampler.done / RUN_PER_STRETCH));
    begin(STAGE_UNTRACED, draw_length(mean / sampler.options.density));
    trace_log_send_counts();
    shadow_stack_take_lasting();
    sampler.stretch = sampler.placed = sampler.translations = 0;
    sampler.in_bursts = True;
}

static Long sent_length(void)
{
    return sampler.branches + WARM_LENGTH + LEAD_IN_LENGTH + WINDOW_LENGTH;
}

static void begin_burst(void)
{
    sampler.weight =
        BURST_WEIGHT + (sampler.stretch + REFILL_LENGTH) / ((Long)BURST_PERIODS * SHORTEST_PERIOD);
    sampler.periods_left = BURST_PERIODS - 1;
    sampler.done += sampler.stretch;
    sampler.due = sampler.done + REFILL_LENGTH + sent_length();
    begin_skip(REFILL_LENGTH);
}

static Long period_length(void)
{
    return (Long)SHORTEST_PERIOD * (sampler.in_bursts ? BURST_WEIGHT : sampler.weight);
}

/* Each stage runs on until the log is full. The skip makes up for that, so that the windows of two
 * runs that do the same work stay in step, and share their sampling error. */
static void begin_period(void)
{
    Long density = sampler.options.density;
    if (sampler.in_bursts ? sampler.periods_left == 0 : sampler.done >= TRACED_LENGTH * density) {
        begin_stretch();
        return;
    }
    if (sampler.periods_left == 0) {
        sampler.weight *= 2 * sampler.weight * density <= LONGEST_WEIGHT ? 2 : 1;
        sampler.periods_left = PERIODS_PER_WEIGHT * density;
    }
    sampler.periods_left--;
    Long slack = VG_MAX(period_length() - LONGEST_BRANCHES, period_length() / 4);
    sampler.due += period_length() - slack + draw_length(slack);
    begin_skip(VG_MAX(sampler.due - sampler.done - sent_length(), WINDOW_LENGTH / 2));
}

/* perfcast cannot follow the YMM registers through the code that it does not see. */
static void send_thread(Bool previous_goes_on)
{
    ULong words[16][4], upper = 0;
    VG_(get_shadow_regs_area)
    (sampler.thread, (UChar *)words, 0, offsetof(VexGuestAMD64State, guest_YMM0), sizeof words);
    for (Int i = 0; i < 16; i++)
        upper |= words[i][2] | words[i][3];
    MessageThread thread = {sampler.thread, previous_goes_on, upper != 0};
    channel_send(MESSAGE_THREAD, &thread, sizeof thread);
}

static void begin_next_stage(void)
{
    if (sampler.stage == STAGE_SKIP) {
        Long wanted = BRANCHES_PER_BLOCK * trace_log_send_counts().blocks;
        Long longest = VG_MIN(LONGEST_BRANCHES, period_length() * 3 / 4);
        sampler.branches = VG_MIN(VG_MAX(wanted, SHORTEST_BRANCHES), longest);
        begin(PHASE_BRANCHES, sampler.branches);
    } else if (sampler.stage == PHASE_BRANCHES) {
        begin(PHASE_WARM, WARM_LENGTH);
    } else if (sampler.stage == PHASE_WARM) {
        send_thread(False);
        begin(PHASE_LEAD_IN, LEAD_IN_LENGTH);
    } else if (sampler.stage == PHASE_LEAD_IN) {
        begin(PHASE_WINDOW, WINDOW_LENGTH);
    } else {
        begin_period();
    }
}

/* Only in the timed phases does perfcast follow calls. */
static void keep_frames_known(void)
{
    Bool timed = sampler.stage == PHASE_STARTUP || sampler.stage == PHASE_LEAD_IN ||
                 sampler.stage == PHASE_WINDOW;
    if (timed && !sampler.frames_known) {
        SizeT depth;
        const MessageFrame *frames = shadow_stack_frames(&depth);
        channel_send(MESSAGE_FRAMES, frames, depth * sizeof *frames);
    }
    sampler.frames_known = timed;
}

void sampler_change_stack(void)
{
    sampler.frames_known = False;
    keep_frames_known();
}

void sampler_change_thread(ThreadId thread, Bool previous_goes_on)
{
    sampler.thread = thread;
    sampler.is_new_thread = True;
    send_thread(previous_goes_on);
    sampler_change_stack();
}

/* A thread's first passes show perfcast which lines it may share with the others. */
static Long empty_log(Addr next)
{
    Bool is_new_thread = sampler.is_new_thread;
    sampler.is_new_thread = False;
    if (is_new_thread && (sampler.stage == STAGE_SKIP || sampler.stage == PHASE_BRANCHES))
        return trace_log_send(PHASE_WARM, sampler.weight, next, 0);
    return sampler.stage == STAGE_SKIP
               ? trace_log_skip(next)
               : trace_log_send(sampler.stage, sampler.weight, next, sampler.left + WINDOW_OVERRUN);
}

/* What lies outside the measured function only warms the large caches, and uses up no stage. */
static void drain(Addr next, Bool moves_on)
{
    float_modes_check();
    if (sampler.stage == STAGE_UNTRACED || (sampler.options.focus && !trace_log_has_focus())) {
        trace_log_skip(next);
        sampler.frames_known = False;
    } else {
        Long length = empty_log(next);
        sampler.done += length;
        sampler.left -= length;
        if (sampler.left <= 0 && moves_on)
            begin_next_stage();
    }
    keep_frames_known();
}

void sampler_drain(Addr next)
{
    drain(next, !sampler.options.full);
}

void sampler_before_unmapping(Addr start, Addr end)
{
    Addr next = VG_(get_IP)(sampler.thread);
    sampler_drain(next);
    if (sampler.code_counts && start < end)
        page_faults_catch_up(start, end, next);
}

static void catch_up_on_faults(void)
{
    if (sampler.code_counts)
        page_faults_catch_up(0, ~(Addr)0, VG_(get_IP)(sampler.thread));
}

/* No window shows the calls of a stretch, but some of them stay open all through a part of it. */
static void send_lasting_frames(void)
{
    SizeT depth;
    const MessageFrame *frames = shadow_stack_frames(&depth);
    channel_send(MESSAGE_STRETCH, frames, shadow_stack_take_lasting() * sizeof *frames);
    sampler.placed = sampler.stretch;
}

void sampler_pause(ULong blocks)
{
    if (sampler.stage == STAGE_UNTRACED && (!sampler.code_counts || blocks >= sampler.next_check)) {
        sampler.next_check = blocks + BLOCKS_PER_CHECK;
        trace_log_skip(0);
        sampler.stretch += trace_log_send_counts().instructions;
        catch_up_on_faults();
        if (sampler.stretch >= VG_MIN(sampler.left, sampler.placed + sampler.done / RUN_PER_STACK))
            send_lasting_frames();
        if (sampler.stretch >= sampler.left)
            begin_burst();
    }
    update_translations();
}

/* The thread may have ended, and then the next stage could not read its registers. */
void sampler_flush(void)
{
    drain(0, False);
    catch_up_on_faults();
    Long counted = trace_log_send_counts().instructions;
    if (sampler.stage == STAGE_UNTRACED) {
        sampler.stretch += counted;
        send_lasting_frames();
    }
}
