/* The commands, and the options that they declare. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

/* One option. One of the targets is set; it keeps its value unless the option is given. A flag may
 * have a number too, for a value that is joined to it. */
typedef struct {
    const char *name;  /* "--model", or "-o"; a value follows, or is joined by "=" */
    const char *value; /* the value's name in the help, or its choices as "text|json" */
    const char *help;
    bool *flag;
    const char **text;
    StringList *list; /* for an option that may be repeated */
    int *integer;
    double *real;
    double least, most; /* the bounds of a number */
} Option;

typedef struct CliCommand CliCommand;

/* One run of a command. */
typedef struct {
    const CliCommand *command;
    Arena *arena; /* freed when the command returns */
    Error *error;
    int argc;
    char **argv; /* from the command's name on */
    /* Set by invocation_parse: */
    StringList operands;
    StringList given;   /* the names of the options that were used */
    StringList rest;    /* what follows "--" */
    const char *format; /* from --format; the first of the command's formats by default */
    const char *output; /* from -o, or NULL */
    bool helped;        /* --help was answered, so returning false is no failure */
    /* Set by the command: */
    bool gate_failed; /* which is exit status 1 */
    /* Set by invocation_write_output: */
    bool reader_left; /* it failed because a pipe was closed, as by `head` */
} Invocation;

struct CliCommand {
    const char *name, *usage, *summary;
    const char *formats; /* the choices of --format, as "text|json" */
    /* Returns false with the invocation's error set, which is exit status 2. */
    bool (*run)(Invocation *invocation);
};

/* Reads the arguments, with --format, -o and --help beside the command's own options. When it
 * returns false, so should the command. */
bool invocation_parse(Invocation *invocation, const Option *options, size_t count);
/* Fails with a message on how the command was called, and points to its help. */
bool invocation_usage_error(Invocation *invocation, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Before invocation_parse, for a command with several tables of options: whether the long `option`
 * that selects one is used. That option must take a value. */
bool invocation_has_form(const Invocation *invocation, const char *option);
/* After invocation_parse: whether the user gave `option`. */
bool invocation_was_given(const Invocation *invocation, const char *option);
/* For a command that takes only options. */
bool invocation_refuse_operands(Invocation *invocation);
/* Without --format, a file of -o that ends in the name of a format, as in .html, chooses that. */
void invocation_infer_format(Invocation *invocation);
bool invocation_format_is(const Invocation *invocation, const char *format);

/* Whether output for `descriptor` should be in colour: only on a terminal, never with NO_COLOR. */
bool invocation_colours(const Invocation *invocation, int descriptor);
/* Writes `text` to the file of -o, or else to `descriptor`, and frees it. */
bool invocation_write_output(Invocation *invocation, int descriptor, Buffer *text);

extern const CliCommand predict_command;
extern const CliCommand explain_command;
extern const CliCommand diff_command;
extern const CliCommand flags_command;
extern const CliCommand tune_command;
extern const CliCommand lsp_command;

extern const CliCommand graph_command;

extern const CliCommand measure_command;
extern const CliCommand import_command;
extern const CliCommand show_command;
extern const CliCommand doctor_command;

extern const CliCommand collect_command;
extern const CliCommand label_command;

extern const CliCommand train_command;
extern const CliCommand eval_command;
