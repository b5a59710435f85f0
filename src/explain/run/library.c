/* Calls into libraries that the calling code could do without, or with less. */
#include "explain/run/review.h"

#include "base/text.h"

#include <math.h>

static const double own_finding =
    0.015; /* of the run: a function with less is listed with others */

/* What must hold of a call's arguments. */
typedef enum { ANY_CALL, SAME_FIRST, FEW_BYTES } CallCondition;

typedef struct {
    const char *names; /* patterns */
    CallCondition condition;
    Reach reach;
    StandIn stand_in;
    const char *fix;
} LibraryRemedy;

#define SIZED "memcpy memmove memset mempcpy __mem*_chk memcmp bcmp"

/* The first that fits is taken. */
static const LibraryRemedy remedies[] = {
    {"strlen strnlen",
     SAME_FIRST,
     REACH_WHOLE,
     {2},
     "take the length once, and keep it up to date"},
    {"strlen strnlen",
     ANY_CALL,
     REACH_WHOLE,
     {3, 0, true},
     "keep each string's length beside it, or pass it along, and do not count it again"},
    {"strcat strncat __str*cat_chk",
     ANY_CALL,
     REACH_WHOLE,
     {20, 0.1F},
     "keep a pointer to the end of the string, and copy to there"},
    {"strchr memchr strrchr",
     SAME_FIRST,
     REACH_WHOLE,
     {3},
     "it looks for one character in a fixed set, so look the character up in a table of 256 flags"},
    {"strspn strcspn strpbrk",
     ANY_CALL,
     REACH_HALF,
     {12, 0.1F, true},
     "build a table of 256 flags for the set once, and scan with a loop of your own"},
    {"strcmp strncmp strcasecmp strncasecmp",
     ANY_CALL,
     REACH_WHOLE,
     {4, 0.15F, true},
     "compare the first characters or a stored hash inline, and call it only if those are equal; "
     "or intern the strings, and compare their addresses"},
    {"memcmp bcmp",
     FEW_BYTES,
     REACH_HALF,
     {6, 0.1F, true},
     "compare the first bytes or a stored hash inline, and call it only if those are equal"},
    {SIZED,
     FEW_BYTES,
     REACH_HALF,
     {7, 0, true},
     "handle the usual small sizes inline: with a constant size, or one of 8 or 16 bytes where "
     "there is room"},
    {"memset __memset_chk *bzero",
     ANY_CALL,
     REACH_HALF,
     {10, 0.2F},
     "clear only the part that has been used, or mark entries with a generation number"},
    {"memcpy memmove mempcpy __mem*_chk strcpy stpcpy strncpy __str*cpy_chk",
     ANY_CALL,
     REACH_SOME,
     {4},
     "copy less: point into the data where it lies, or move an index in place of the data"},
    {"*sscanf",
     ANY_CALL,
     REACH_WHOLE,
     {255, 0.12F},
     "call strtol or strtod, which read only the number; sscanf first measures the whole string, "
     "and then interprets its format"},
    {"strtol strtoul strtoll strtoull atoi atol atoll __isoc*_strto*l",
     ANY_CALL,
     REACH_WHOLE,
     {8, 0.25F},
     "read the digits in a loop of your own"},
    {"strtod strtof atof",
     ANY_CALL,
     REACH_WHOLE,
     {20, 0.2F},
     "read numbers of up to 15 digits as an integer times a power of ten, and call it only for the "
     "rest"},
    {"*printf *printf_chk",
     ANY_CALL,
     REACH_WHOLE,
     {10, 0.25F},
     "build the text in a buffer, with memcpy and a loop of your own for whole numbers, and write "
     "it with one call; keep printf for the rare cases"},
    {"fputc putc putchar _IO_putc fgetc getc getchar _IO_getc ungetc",
     ANY_CALL,
     REACH_WHOLE,
     {6},
     "use putc_unlocked and getc_unlocked, which are inlined, or keep a buffer of your own"},
    {"fwrite fread fputs puts",
     ANY_CALL,
     REACH_WHOLE,
     {12, 0.15F, true},
     "gather the pieces in a buffer of your own, and call it once for some thousands of bytes"},
    {"__ctype_*_loc tolower toupper is???? is????? isw* tow*",
     ANY_CALL,
     REACH_WHOLE,
     {2},
     "test or convert ASCII inline, with comparisons or a table of 256 entries"},
    {"__errno_location __tls_get_addr localeconv nl_langinfo __ctype_get_mb_cur_max getenv "
     "pthread_self pthread_getspecific",
     ANY_CALL,
     REACH_WHOLE,
     {1},
     "call it once, and keep the result"},
    {"mbrtowc mbtowc mblen mbrlen wcrtomb wcwidth",
     ANY_CALL,
     REACH_WHOLE,
     {5},
     "handle ASCII inline, and call it only for other characters"},
    {"qsort qsort_r bsearch",
     ANY_CALL,
     REACH_WHOLE,
     {0, 0.5F, true},
     "use a sort or search of your own for this type, with the comparison inlined"},
    {"pow powf",
     ANY_CALL,
     REACH_HALF,
     {8},
     "for a small whole exponent, multiply; for a fixed base, keep a running product or a table"},
    {"exp* log* sin* cos* tan* atan* asin* acos* cbrt* hypot*",
     ANY_CALL,
     REACH_HALF,
     {8},
     "keep results that recur in a table, or work them out once, before the loop"},
    {"fmod* floor* ceil* round* lround* trunc* rint* lrint* fmin* fmax* modf*",
     ANY_CALL,
     REACH_WHOLE,
     {6},
     "use integer arithmetic or a cast inline where the value is in range, and call it only for "
     "the rest"},
    {"__popcount*", ANY_CALL, REACH_WHOLE, {1}, "compile with -mpopcnt, or a -march that has it"},
    {"rand random ?rand48",
     ANY_CALL,
     REACH_WHOLE,
     {8},
     "use a small generator that can be inlined and takes no lock, such as xorshift"},
    {"pthread_mutex_*lock pthread_rwlock_*",
     ANY_CALL,
     REACH_HALF,
     {1},
     "take the lock once for many operations"},
    {"*setjmp", ANY_CALL, REACH_HALF, {2}, "set the jump buffer once, further out"},
    {"__dynamic_cast",
     ANY_CALL,
     REACH_WHOLE,
     {4},
     "test a tag or call a virtual function, and use static_cast"},
    {"__cxa_throw _Unwind_Resume",
     ANY_CALL,
     REACH_WHOLE,
     {30},
     "report the usual failures with a return value"},
    {"std::*stream::*stream std::*stream::~* std::locale::* std::ios_base::*ios_base "
     "std::basic_ios::init",
     ANY_CALL,
     REACH_WHOLE,
     {10},
     "build the text in a std::string, or keep one stream and reset it; each new stream sets up a "
     "locale"},
    {"std::*ostream* std::operator<< std::endl",
     ANY_CALL,
     REACH_WHOLE,
     {10, 0.15F},
     "append to a std::string, and write that to the stream in large pieces, with no std::endl"},
    {"std::*istream* std::getline std::operator>>",
     ANY_CALL,
     REACH_WHOLE,
     {8, 0.15F},
     "read a large block from the stream at once, and take the text from that"},
    {"std::*string::compare std::operator== std::operator!=",
     ANY_CALL,
     REACH_WHOLE,
     {5, 0.1F},
     "compare the lengths or the first characters inline, and call it only if those are equal"},
    {"std::*string::find* std::*string::rfind",
     ANY_CALL,
     REACH_HALF,
     {8, 0.2F, true},
     "scan with an inline loop or a table of flags, and go on from where the last search ended"},
    {"std::*string::* std::operator+",
     ANY_CALL,
     REACH_HALF,
     {6, 0.1F},
     "make fewer strings: pass references or views, move in place of copying, reserve room, and "
     "append whole runs"},
    {"std::vector::_M_realloc* std::vector::_M_*append std::vector::_M_*insert *::raw_vec::*",
     ANY_CALL,
     REACH_WHOLE,
     {8},
     "reserve the room that it will need, or keep the vector and clear it for each use"},
    {"std::vector::*vector std::vector::operator= std::deque::*deque std::_Deque_base::*",
     ANY_CALL,
     REACH_HALF,
     {6},
     "make fewer containers: pass references, move in place of copying, or keep one and clear it"},
    {"std::_Rb_tree* std::map::* std::set::*",
     ANY_CALL,
     REACH_HALF,
     {25, 0.2F},
     "use a hash table or a sorted vector, or look each key up once and keep the iterator"},
    {"std::_Hash_bytes *::hash::* *::sip::*",
     ANY_CALL,
     REACH_WHOLE,
     {6, 0.15F},
     "use a cheaper hash function for these keys, or keep each key's hash"},
    {"*::fmt::*",
     ANY_CALL,
     REACH_WHOLE,
     {10, 0.25F},
     "push strings and digits into a buffer that you keep, in place of formatting each piece"},
};

enum { SIZE_ARGUMENT = 2, FEW = 32 /* bytes */ };

static double mean_size(const ObservedInstruction *call)
{
    const ObservedValue *size = call->values ? &call->values[SIZE_ARGUMENT] : NULL;
    return size && size->small > 0 && text_matches(call->call->name, SIZED)
               ? size->small_sum / size->small
               : NAN;
}

static double repeat_rate(const ObservedInstruction *call)
{
    return call->values ? observed_rate(call, call->values->repeats) : 0;
}

/* One address may hold another string each time, so a constant set is told by its address being
 * the only one. */
static bool fits(const LibraryRemedy *remedy, const ObservedInstruction *call)
{
    if (!text_matches(call->call->name, remedy->names))
        return false;
    if (remedy->condition == SAME_FIRST)
        return repeat_rate(call) >= 0.9 && call->samples >= 20;
    return remedy->condition != FEW_BYTES || mean_size(call) <= FEW;
}

static void propose(RunReview *review, const LibraryRemedy *remedy, Suspects calls)
{
    if (!suspects_settle(review, &calls))
        return;
    StringList names = {0};
    double instructions = 0, count = SUSPECTS_SUM(&calls, executions);
    EACH_SUSPECT(call, &calls) {
        strings_add_once(review->arena, &names,
                         PHRASE(review, "`%s`", call->instruction->call->name));
        instructions += call->instruction->call->library_instructions;
    }
    const ObservedInstruction *first = calls.items->instruction;
    const char *detail =
        remedy->condition == SAME_FIRST
            ? PHRASE(review, "; %s have the same first argument as the call before",
                     phrase_percent(review, repeat_rate(first)))
        : isnan(mean_size(first)) ? ""
                                  : PHRASE(review, "; on this line the mean size is %s",
                                           text_bytes(review->arena, mean_size(first)));
    Proposal proposal = suspects_proposal(review, &calls, RULE_COSTLY_CALL, remedy->reach,
                                          (Change){.replaces_call = true});
    if (remedy->stand_in.micro_ops < 10)
        for (size_t i = 0; i < proposal.remedy.changes.count; i++)
            proposal.remedy.changes.items[i].edit.kind =
                op_calls(&calls.items[i].instruction->op) ? EDIT_DROP : EDIT_NONE;
    proposal.remedy.stand_in = remedy->stand_in;
    proposal.message =
        PHRASE(review, "%s calls of %s %s take %s of the run, with %s instructions each%s",
               phrase_count(review, count), phrase_list(review, &names),
               phrase_lines(review, &calls), phrase_share(review, calls.cycles),
               phrase_count(review, instructions / fmax(count, 1)), detail);
    proposal.fix = remedy->fix;
    review_propose(review, proposal);
}

/* COUNT_OF(remedies) if there is none. */
static size_t find_remedy(const RunReview *review, const ObservedInstruction *instruction)
{
    const ObservedCall *call = instruction->call;
    bool is_costly = call && call->name && !call->is_allocator &&
                     review_matters(review, 40 * call->library_cycles);
    size_t kind = is_costly ? 0 : COUNT_OF(remedies);
    while (kind < COUNT_OF(remedies) && !fits(&remedies[kind], instruction))
        kind++;
    return kind;
}

void review_library_calls(RunReview *review)
{
    const ObservedRun *run = review->run;
    Suspects rest[COUNT_OF(remedies)] = {0};
    for (const ObservedFunction *function = run->functions;
         function < run->functions + run->profile->functions.count; function++) {
        if (function->own.count == 0)
            continue;
        Suspects own[COUNT_OF(remedies)] = {0};
        EACH_OBSERVED(instruction, &function->own) {
            size_t kind = find_remedy(review, instruction);
            if (kind < COUNT_OF(remedies))
                suspects_add(review, &own[kind], instruction, instruction->call->library_cycles);
        }
        for (size_t kind = 0; kind < COUNT_OF(remedies); kind++) {
            if (own[kind].cycles >= own_finding * run->cycles)
                propose(review, &remedies[kind], own[kind]);
            else
                EACH_SUSPECT(call, &own[kind])
                    suspects_add(review, &rest[kind], call->instruction, call->cycles);
        }
    }
    for (size_t kind = 0; kind < COUNT_OF(remedies); kind++)
        propose(review, &remedies[kind], rest[kind]);
}
