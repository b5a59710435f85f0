/* Prints each function's bottleneck through libperfcast, and with --explain its causes too.
 *
 *     cc stalls.c $(pkg-config --cflags --libs perfcast) -o stalls
 *     ./stalls [--explain] FILE [COMPILER_ARGS]
 */
#include <perfcast.h>

#include <stdio.h>
#include <string.h>

static void print_function(const PerfcastFunction *function)
{
    PerfcastShare stall = function->bottleneck;
    printf("%s:%d: %s: ", function->file, function->line, function->name);
    if (stall == PERFCAST_NO_SHARE)
        printf("no clear bottleneck (%s)\n", function->origin);
    else
        printf("%.0f%% %s (%s)\n", 100 * function->shares[stall], perfcast_share_name(stall),
               function->origin);
    for (const PerfcastFinding *const *finding = function->findings; *finding; finding++)
        printf("  line %d: %s [%s]\n", (*finding)->line, (*finding)->message, (*finding)->rule);
}

int main(int count, char **arguments)
{
    int explains = count > 1 && strcmp(arguments[1], "--explain") == 0;
    if (count < 2 + explains) {
        fputs("usage: stalls [--explain] FILE [COMPILER_ARGS]\n", stderr);
        return 2;
    }
    const char *const *words = (const char *const *)arguments + 1 + explains;
    PerfcastMethod method = explains ? PERFCAST_EXPLAIN : PERFCAST_FORECAST_SOURCE;

    PerfcastError error;
    PerfcastModel *model = perfcast_model_open(NULL, &error);
    PerfcastResult *result =
        model ? perfcast_analyze_file(model, method, words[0], words + 1, &error) : NULL;
    perfcast_model_close(model);
    if (!result) {
        fprintf(stderr, "stalls: %s\n", error.message);
        return 2;
    }
    for (const char *const *warning = perfcast_result_warnings(result); *warning; warning++)
        fprintf(stderr, "stalls: %s\n", *warning);
    for (const PerfcastFunction *const *each = perfcast_result_functions(result); *each; each++)
        print_function(*each);
    perfcast_result_free(result);
    return 0;
}
