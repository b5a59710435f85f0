/* Exports of VTune and reports of perf, and every view of them. */
#include "import/import.h"
#include "fuzz.h"

static void sow(Seeds *seeds)
{
    seed_files(seeds, PROJECT_ROOT "/tests/cli/data/import/*");
    seed_text(seeds, "Function;CPU Time;Retiring;Front-End Bound;Bad Speculation;Back-End Bound\r\n"
                     "\"f;\"\"g\";1,5s;10,0%;20,0%;30,0%;40,0%\r\n");
}

static bool run(Arena *arena, Bytes input)
{
    Result result;
    Error error = {0};
    if (!fuzz_outcome(import_result(arena, "input", input, &result, &error), &error))
        return false;
    fuzz_views(arena, &result, input.size);
    return true;
}

const FuzzTarget fuzz_import = {
    "import", sow, run,
    "Function|Function (Full)|Source Function|Source File|Source Line|Module|Clockticks|CPU Time|"
    "Instructions Retired|Retiring|Front-End Bound|Front-End Latency|Bad Speculation|"
    "Back-End Bound|Memory Bound|Core Bound|Hardware Event Count:|(%)|:Self|:Total|sep=;\n|,|;|\t|"
    "\"|%|\r\n|\xef\xbb\xbf|\xff\xfe|\xc2\xa0|1,234.5|1.234,5|1e308|nan|inf|-|ms|[Unknown]|"
    "# Samples: 1K of event 'cycles'\n|slots|topdown-retiring|topdown-bad-spec|topdown-fe-bound|"
    "topdown-be-bound|topdown-mem-bound|topdown-fetch-lat|instructions|cpu_core/|[.] |[k] |"
    "Source:Line|Symbol|Period|Children|Samples|.part.0|18446744073709551615"};
