/* perfcast label: turns a team's own figures into labels, for `train` and `eval`. */
#include "base/files/file.h"
#include "base/text.h"
#include "cli/result_file.h"
#include "corpus/import_labels.h"
#include "project/inputs.h"
#include "records/json.h"
#include "train/forecast/split.h"

#include <string.h>
#include <unistd.h>

static bool find_sources(Invocation *invocation, const char *folder, ImportedProgram *program)
{
    if (!inputs_below(invocation->arena, folder, &program->source, &program->files,
                      invocation->error))
        return false;
    program->program = program->program ? program->program : basename(program->source);
    return (*program->program && !strchr(program->program, '/')) ||
           invocation_usage_error(invocation, "give the program a --name with no slash");
}

static bool report(Invocation *invocation, const ImportCounts *counts)
{
    Buffer text = {0};
    if (invocation_format_is(invocation, "json")) {
        json_t *root = json_pack(
            "{si so sI sI sI sI}", "schema", 1, "file", json_text(counts->path), "labelled",
            (json_int_t)counts->labelled, "not_found", (json_int_t)counts->not_found, "ambiguous",
            (json_int_t)counts->ambiguous, "too_brief", (json_int_t)counts->too_brief);
        json_put_document(&text, root);
    } else {
        buffer_format(
            &text,
            "Labelled %zu function(s) in %s.\nLeft out: %zu not defined in the source, %zu "
            "defined more than once, %zu that ran too briefly.\n",
            counts->labelled, text_printable(invocation->arena, counts->path), counts->not_found,
            counts->ambiguous, counts->too_brief);
    }
    return invocation_write_output(invocation, STDOUT_FILENO, &text);
}

static bool run(Invocation *invocation)
{
    Folders folders = {0};
    ImportedProgram program = {0};
    StringList accepted = {0};
    const char *source = NULL, *cpu = NULL, *level = level_name(LEVEL_O2);
    const Option options[] = {
        {"--source", "DIR", "the program's source, as it was built", .text = &source},
        {"--data", "DIR", "where the labels go", .text = &folders.data},
        {"--built", "O0|O2", "the level that it was built at", .text = &level},
        {"--side", SIDE_NAMES, "its side of the split; validation at first", .text = &program.side},
        {"--name", "NAME", "of the program; by default its folder's", .text = &program.program},
        {"--workload", "NAME", "of this run; by default the file's", .text = &program.workload},
        RESULT_CPU_OPTION(&cpu),
        ACCEPT_OPTION(&accepted),
    };
    if (!invocation_parse(invocation, options, COUNT_OF(options)))
        return false;
    if (!source || !folders.data)
        return invocation_usage_error(invocation, "name the folders with --source and --data");
    Result result;
    if (!result_file_read(invocation, &invocation->operands, cpu, &result) ||
        !result_file_check_fit(invocation, &result, &accepted) ||
        !find_sources(invocation, source, &program))
        return false;
    if (strcmp(result.cpu, "unknown") == 0)
        return invocation_usage_error(invocation, "name the export's CPU with --cpu");
    level_parse(level, &program.level);
    program.workload =
        program.workload ? program.workload : basename(invocation->operands.items[0]);
    ImportCounts counts;
    return import_labels_add(invocation->arena, &folders, &program, &result, &counts,
                             invocation->error) &&
           report(invocation, &counts);
}

const CliCommand label_command = {
    .name = "label",
    .usage = "FILE --source DIR --data DIR [OPTIONS]",
    .summary = "Make labels for `train` and `eval` from an export or a saved run",
    .formats = "text|json",
    .run = run,
};
