/* An option can load code, run a program or write a file only if it takes a name for it, or is one
 * of a few families. So a -f switch passes unless it is of such a family, a -f option with a value
 * passes only if it is listed, and no word with a slash in it passes. The tables hold shell
 * patterns, and were checked against the option lists of GCC 12 and Clang 19. */
#include "toolchain/option_rules.h"

#include "base/text.h"

#include <string.h>

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_+.,:=^!"

/* Their value could pass for an option of its own, as in -Xlinker -O1. */
static const char WITH_NEXT[] =
    "-o -x -B -L -l -T -u -z -M[FJQT] -Xlinker -Xassembler -Xanalyzer -Xarch_* -Xopenmp-target* "
    "-mllvm -mmlir -meabi -mthread-model -module-dependency-dir -multiply_defined* -wrapper -specs "
    "--param --config -arch -load -plugin -add-plugin -plugin-arg-* -target-feature -target-cpu "
    "-include-pch -isystem-after -iprefix -iwithprefix -iwithprefixbefore -iwithsysroot "
    "-ivfsoverlay -resource-dir -dumpdir -dumpbase -dumpbase-ext -aux-info -dependency-file "
    "-serialize-diagnostics --serialize-diagnostics -fdebug-compilation-dir -filelist -framework "
    "-force_load -fnew-alignment -ftrapv-handler -fxray-instruction-threshold "
    "-fintrinsic-modules-path -fmodule-implementation-of -fmodules-user-build-path "
    "-fexperimental-openacc-macro-override";

/* Outputs, messages, debug information and linking. A slash is written % here. */
static const char IGNORED[] =
    "-[cSEwvsrHPC] -CC -o* -g* -M* -L* -l* -T* -u -z -d[A-Z]* -dump* -aux-info -wrapper -pipe -- "
    "- -W* -R* -Q* -Xlinker -Xanalyzer -*pedantic* -*save-temps* -*serialize-diagnostics "
    "-dependency-file -shared* -static* -pie -no-pie -rdynamic -nostdlib -nostartfiles "
    "-nodefaultlibs -*rtlib=* -stdlib=* -*canonical-prefixes -*integrated-as --gcc-toolchain=* "
    "--gcc-install-dir=* --*-unused-arguments -emit-pch -include-pch -xc -xnone -f*diagnos* "
    "-f*debug* -f*dwarf* -f*dump* -f*report* -f*-prefix-map=* -f*-dir=* -fopt-info* "
    "-f*optimization-record* -ftime-trace* -fstack-usage -fcallgraph-info* -fanalyzer* -fdeps* "
    "-fvar-tracking* -frecord-*-switches -frecord-command-line -frandom-seed* -fident -faddrsig "
    "-fverbose-asm -fmessage-length=* -fmax-errors=* -ferror-limit=* -f*backtrace-limit=* "
    "-fshow-* -fansi-escape-codes -fspell-checking* -ftabstop=* -ftrack-macro-expansion* -fpch-* "
    "-fcanonical-* -fworking-directory -fsyntax-only -fdriver-only -fpreprocessed "
    "-fdirectives-only -frewrite-* -fhelp* -ftarget-help -fversion -ftemp-file -fintegrated-* "
    "-fuse-ld=* -fuse-linker-plugin -flto-* -f*-lto-* -ffunction-sections -fdata-sections "
    "-f*unwind-tables -finhibit-size-directive -fprofile-correction -fprofile-update=* "
    "-fprofile-abs-path -fprofile-partial-training -ftree-vectorizer-verbose* -mdump-* "
    "-fsanitize-recover* -fsanitize-trap* -fsanitize-address-* -fsanitize-undefined-*";

static const char IGNORED_BY_ASSEMBLER[] = "--noexecstack --*warn* -W -g* --gdwarf* "
                                           "--*compress-debug* -a* --generate-missing-build-notes*";

/* Plugins, profiles, modules, other devices' compilers, and code that only the link makes. The
 * sanitizers are safe, but the rules would blame their checks on the user's code. */
static const char UNSAFE_FAMILIES[] =
    "-f*plugin* -fprofile* -fauto-profile* -fcs-profile* -fmemory-profile* -fcreate-profile "
    "-f*coverage -fcoverage* -fbranch-probabilities -forder-file* -fcodegen-data* -f*module* "
    "-fapinotes* -f*offload* -fsycl* -fcuda* -fhip* -fgpu* -fembed* -flto -f*-lto -fthin* "
    "-fltrans* -fwpa* -fself-test* -fgo-* -mllvm* -module* -migrate -mzos-* -fsanitize*";

static const char PASSED[] =
    "-std=c[0-9]* -std=gnu[0-9]* -std=iso9899:* -ansi -pthread -nostdinc -nostdlibinc "
    "-nobuiltininc -undef -trigraphs -traditional-cpp -p -pg -Wno-* --param=* -m?*";

static const char PASSED_WITH_VALUE[] =
    "-falign-* -fmin-function-alignment -finline-* -fira-* -fsched* -freorder-blocks-algorithm "
    "-f*-cost-model -ftree-parallelize-loops -flifetime-dse -fstack-reuse -fveclib -fopenmp "
    "-fopenmp-version -ffp-* -fexcess-precision -fdenormal-fp-math* -fcomplex-arithmetic "
    "-flimited-precision -fpermitted-flt-eval-methods -fextend-arguments -fvisibility -ftls-model "
    "-fpack-struct -fsso-struct -fmax-type-align -f*abi-version -fclang-abi-compat -f*-charset "
    "-fgnuc-version -fms-compatibility-version -flax-vector-conversions -fbracket-depth "
    "-fmax-include-depth -fstrict-flex-arrays -fcf-protection -fstack-check -fstack-limit-* "
    "-ftrivial-auto-var-init* -fzero-* -fstrub -fhardcfr-* -flive-patching -ftrap-function "
    "-ftrapv-handler -fpatchable-function-entry -finstrument-functions-exclude-*";

/* LLVM's own options can load code and start programs, so only its optimizers' knobs pass. */
static const char LLVM_KNOBS[] =
    "-inline* -unroll* -force-vector* -force-target* -vectoriz* -slp-* -loop-* -licm-* -gvn-* "
    "-align-* -x86-* -tail-dup* -jump-* -enable-* -disable-* -allow-* -polly -polly-vectorizer=* "
    "-polly-parallel -polly-tiling";
static const char LLVM_OUTPUTS[] = "*dump* *print* *view* *dot* *file* *path* *output* *debug* "
                                   "*stats* *channel* *replay* *log* *remark*";

bool option_takes_next(const char *word)
{
    return text_matches(word, WITH_NEXT);
}

static bool is_plain(const char *word)
{
    return !word[strspn(word, PLAIN_CHARACTERS)];
}

/* A pattern's star matches no slash. */
static const char *without_slashes(Arena *scratch, const char *word)
{
    char *copy = arena_string(scratch, word);
    for (char *slash = copy; (slash = strchr(slash, '/'));)
        *slash = '%';
    return copy;
}

static OptionHandling llvm_handling(const char *option)
{
    option += option[0] == '-' && option[1] == '-';
    return is_plain(option) && text_matches(option, LLVM_KNOBS) &&
                   !text_matches(option, LLVM_OUTPUTS)
               ? OPTION_PASSED
               : OPTION_DROPPED;
}

/* Of options with commas between them. The assembler's -m options choose encodings and padding. */
static OptionHandling assembler_handling(Arena *scratch, const char *options)
{
    if (is_plain(options) && !strchr(options, ',') && text_matches(options, "-m?*"))
        return OPTION_PASSED;
    for (char *rest = arena_string(scratch, options); rest;)
        if (!text_matches(strsep(&rest, ","), IGNORED_BY_ASSEMBLER))
            return OPTION_DROPPED;
    return OPTION_IGNORED;
}

static OptionHandling handling_with_value(Arena *scratch, const char *word, const char *value)
{
    if (strcmp(word, "-mllvm") == 0)
        return llvm_handling(value);
    if (strcmp(word, "-Xassembler") == 0)
        return assembler_handling(scratch, value);
    if (strcmp(word, "-x") == 0)
        return text_matches(value, "c none") ? OPTION_IGNORED : OPTION_DROPPED;
    if (strcmp(word, "--param") == 0)
        return is_plain(value) && text_matches(value, "[a-z]*") ? OPTION_PASSED : OPTION_DROPPED;
    return text_matches(word, IGNORED) && strcmp(word, "-load") != 0 ? OPTION_IGNORED
                                                                     : OPTION_DROPPED;
}

static OptionHandling f_option_handling(Arena *scratch, const char *word)
{
    size_t name = strcspn(word, "=");
    return !word[name] || text_matches(arena_copy(scratch, word, name), PASSED_WITH_VALUE)
               ? OPTION_PASSED
               : OPTION_DROPPED;
}

OptionHandling option_handling(Arena *scratch, const char *word, const char *value)
{
    if (word[0] != '-') /* an input, the compiler, or a wrapper of it */
        return OPTION_IGNORED;
    word = without_slashes(scratch, word);
    if (value)
        return handling_with_value(scratch, word, without_slashes(scratch, value));
    if (text_matches(word, "-Wa,*"))
        return assembler_handling(scratch, word + strlen("-Wa,"));
    bool is_negative = text_matches(word, "-[fm]no-*");
    if (is_negative)
        word = arena_format(scratch, "%.2s%s", word, word + strlen("-fno-"));
    if (text_matches(word, IGNORED) && !text_matches(word, "-Wno-*"))
        return OPTION_IGNORED;
    if (text_matches(word, UNSAFE_FAMILIES) || option_takes_next(word) || !is_plain(word))
        return is_negative ? OPTION_IGNORED : OPTION_DROPPED;
    if (text_matches(word, "-f?*"))
        return f_option_handling(scratch, word);
    return text_matches(word, PASSED) ? OPTION_PASSED : OPTION_DROPPED;
}

const char *options_find_last(const StringList *options, const char *patterns)
{
    for (size_t i = options->count; i-- > 0;)
        if (text_matches(options->items[i], patterns))
            return options->items[i];
    return NULL;
}
