/* Code actions: turning a finding off, and the commands, for the editors that have no other way to
 * them. Those are of kind "source", which lights no bulb. */
#include "lsp/handlers/handlers.h"
#include "lsp/wording.h"

#include "explain/suppress.h"
#include "records/json.h"

#include <string.h>

#define KIND_FIX "quickfix"
#define KIND_COMMAND "source.perfcast"

typedef struct {
    Request *request;
    Document *document;
    bool takes_literals; /* otherwise it takes only bare commands */
    json_t *actions;
} Menu;

/* A kind is wanted if it, or one that it is a part of, is asked for. */
static bool is_wanted(const Menu *menu, const char *kind)
{
    const json_t *only = json_at(menu->request->params, "context.only");
    for (size_t i = 0; i < json_array_size(only); i++) {
        const char *asked = json_string_value(json_array_get(only, i));
        size_t length = asked ? strlen(asked) : 0;
        if (asked && strncmp(kind, asked, length) == 0 && (!length || strchr(".", kind[length])))
            return true;
    }
    return json_array_size(only) == 0;
}

/* The one that ends the line before, or else the first line's. */
static const char *line_ending(Contents *contents, size_t line)
{
    const char *end = contents->bytes + contents_line(contents, line - (line > 0)).end;
    return *end != '\r' ? "\n" : end[1] == '\n' ? "\r\n" : "\r";
}

static json_t *edit_for(Arena *arena, Document *document, const Finding *finding)
{
    Contents *contents = &document->contents;
    Suppression suppression;
    if (!suppress_plan(arena, document_lines(document), finding, &suppression))
        return NULL;
    TextRange line = contents_line(contents, (size_t)suppression.line - 1);
    size_t at = line.start + suppression.column;
    const char *text = suppression.text;
    if (suppression.is_own_line)
        text = arena_format(arena, "%s%s", text, line_ending(contents, line.line));
    return json_pack("{s{s[{so so}]}}", "changes", document->uri, "range",
                     contents_range(contents, (TextRange){line.line, at, at}), "newText",
                     json_text(text));
}

static void offer_fixes(Menu *menu, size_t index, TextRange first, TextRange last)
{
    Arena *arena = menu->request->arena;
    Findings findings = document_findings(arena, menu->document, index);
    for (size_t i = 0; i < findings.count; i++) {
        const Finding *finding = &findings.items[i];
        size_t line = (size_t)finding->line - 1;
        json_t *edit = line >= first.line && line <= last.line
                           ? edit_for(arena, menu->document, finding)
                           : NULL;
        if (edit)
            json_array_append_new(menu->actions,
                                  json_pack("{so ss s[o] so}", "title",
                                            json_sprintf("perfcast: ignore %s on line %d",
                                                         rule_name(finding->rule), finding->line),
                                            "kind", KIND_FIX, "diagnostics",
                                            diagnostic_of(arena, menu->document, finding), "edit",
                                            edit));
    }
}

/* Takes over `arguments`. */
static void offer_command(Menu *menu, const char *words, const char *name, json_t *arguments)
{
    json_t *title = json_text(arena_format(menu->request->arena, "perfcast: %s", words));
    json_t *command =
        json_pack("{so ss so}", "title", title, "command", name, "arguments", arguments);
    json_array_append_new(menu->actions, menu->takes_literals
                                             ? json_pack("{sO ss so}", "title", title, "kind",
                                                         KIND_COMMAND, "command", command)
                                             : command);
}

static void offer_commands(Menu *menu, size_t line)
{
    Document *document = menu->document;
    Arena *arena = menu->request->arena;
    size_t index = document_function_at(document, line);
    if (index < document->count) {
        FunctionInfo info = document_function_info(arena, document, index);
        offer_command(menu, wording_line(arena, document, &info), COMMAND_SHOW,
                      json_pack("[si]", document->uri, info.function.line - 1));
    }
    if (document->count > 0)
        offer_command(menu, "open the report", COMMAND_REPORT, json_pack("[s]", document->uri));
    if (document->path && !menu->request->session->options.is_source_only)
        offer_command(menu, "recommend compiler flags", COMMAND_FLAGS,
                      json_pack("[s]", document->uri));
}

json_t *handle_actions(Request *request)
{
    Document *document = request_document(request);
    TextRange first, last;
    if (!document || !request_range(request, document, &first, &last))
        return NULL;
    Menu menu = {request, document,
                 client_can(request->session, "textDocument.codeAction.codeActionLiteralSupport"),
                 json_array()};
    for (size_t i = 0; menu.takes_literals && is_wanted(&menu, KIND_FIX) && i < document->count;
         i++)
        offer_fixes(&menu, i, first, last);
    if (is_wanted(&menu, KIND_COMMAND))
        offer_commands(&menu, first.line);
    return menu.actions;
}
