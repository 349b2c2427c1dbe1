/* Scans the C or C++ source on standard input with the built-in model. */
#include <stdio.h>
#include <stdlib.h>

#include "vulngate.h"

static _Alignas(VULNGATE_ALIGN) unsigned char model_memory[VULNGATE_MODEL_SIZE];
static _Alignas(VULNGATE_ALIGN) unsigned char scanner_memory[VULNGATE_SCANNER_SIZE];

static void check(VulngateStatus status)
{
    if (status != VULNGATE_STATUS_OK) {
        fprintf(stderr, "error: %s\n", vulngate_status_message(status));
        exit(2);
    }
}

static void print_function(const VulngateFunction *function, void *context)
{
    FILE *out = context;

    fprintf(out, "%.*s\t%lu\t%.6f", (int)function->name_length, function->name,
            (unsigned long)function->line, (double)function->score.logit / VULNGATE_ONE);
    for (size_t cue = 0; cue < function->cue_count; cue++)
        fprintf(out, "\tCWE-%lu", (unsigned long)function->cues[cue].cwe);
    fputc('\n', out);
    if (!function->intact)
        fprintf(stderr, "line %lu: next to an unclosed brace\n", (unsigned long)function->line);
    if (!function->cues_complete)
        fprintf(stderr, "line %lu: too large for cues\n", (unsigned long)function->line);
}

int main(void)
{
    const VulngateModel *model;
    VulngateScanner *scanner;
    char chunk[4096];
    size_t length;
    uint32_t damage_line;
    const void *file = vulngate_builtin_model(&length);

    check(vulngate_model_load(model_memory, sizeof model_memory, file, length, &model));
    check(vulngate_scanner_init(scanner_memory, sizeof scanner_memory, model, &scanner));
    while ((length = fread(chunk, 1, sizeof chunk, stdin)) > 0)
        check(vulngate_scanner_push(scanner, chunk, length, print_function, stdout));
    check(vulngate_scanner_finish(scanner, print_function, stdout, &damage_line));
    if (damage_line != 0)
        fprintf(stderr, "unbalanced at line %lu\n", (unsigned long)damage_line);
    return ferror(stdin) ? 2 : 0;
}
