/* The splitter and the scorer, on the board. */
#include "board.h"

static _Alignas(VULNGATE_ALIGN) unsigned char memory[VULNGATE_SCANNER_SIZE];

static void report(const VulngateFunction *function, void *context)
{
    (void)context;
    send_word(FUNCTION);
    send_word(ticks());
    send_word(function->line);
    send_word(function->end_line);
    send_score(&function->score);
    send_word(function->score.flagged * FLAGGED | function->intact * INTACT |
              function->cues_complete * CUES_COMPLETE);
    send_word(function->cue_count);
    send_word(function->name_length);
    for (size_t cue = 0; cue < function->cue_count; cue++) {
        send_word(function->cues[cue].cwe);
        send_word(function->cues[cue].line);
    }
    send(function->name, function->name_length);
}

void serve(void)
{
    VulngateScanner *scanner;
    uint32_t damage_line;
    int length;

    check(vulngate_scanner_init(memory, sizeof memory, load_model(), &scanner));
    while ((length = receive_frame()) >= 0) {
        if (length > 0) {
            check(vulngate_scanner_push(scanner, frame, length, report, NULL));
            continue;
        }
        check(vulngate_scanner_finish(scanner, report, NULL, &damage_line));
        send_word(END_OF_FILE);
        send_word(ticks());
        send_word(damage_line);
    }
}
