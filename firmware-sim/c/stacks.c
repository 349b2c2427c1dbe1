/*
 * Measures the stack of each kind of call. It sends the peak and the header's figure for loading,
 * for vulngate_score, for a scorer and for a scanner.
 */
#include "board.h"

static _Alignas(VULNGATE_ALIGN) unsigned char model_memory[VULNGATE_MODEL_SIZE];
static _Alignas(VULNGATE_ALIGN) unsigned char memory[VULNGATE_SCANNER_SIZE];

static void ignore(const VulngateFunction *function, void *context)
{
    (void)function;
    (void)context;
}

/* Ends the measurement of calls that were made with the stack at `top`, and starts the next. */
static void report(uintptr_t top, uint32_t stated)
{
    send_word(top - stack_low_water());
    send_word(stated);
    rewind_input();
    paint_stack();
}

void serve(void)
{
    const uintptr_t top = stack_pointer();
    const size_t slot = (uintptr_t)_model_end - (uintptr_t)_model_start;
    const VulngateModel *model;
    VulngateScorer *scorer;
    VulngateScanner *scanner;
    VulngateScore score;
    int length;

    check(vulngate_model_load(model_memory, sizeof model_memory, _model_start, slot, &model));
    report(top, VULNGATE_LOAD_STACK);

    /* Scoring a frame takes long, and one in sixteen reaches every depth. */
    for (unsigned count = 0; (length = receive_frame()) >= 0; count++)
        if (count % 16 == 0)
            check(vulngate_score(model, frame, length, &score));
    report(top, VULNGATE_SCORE_STACK);

    check(vulngate_scorer_init(memory, sizeof memory, model, &scorer));
    while ((length = receive_frame()) >= 0)
        check(length > 0 ? vulngate_scorer_push(scorer, frame, length)
                         : vulngate_scorer_finish(scorer, &score));
    report(top, VULNGATE_SCORER_STACK);

    check(vulngate_scanner_init(memory, sizeof memory, model, &scanner));
    while ((length = receive_frame()) >= 0)
        check(length > 0 ? vulngate_scanner_push(scanner, frame, length, ignore, NULL)
                         : vulngate_scanner_finish(scanner, ignore, NULL, NULL));
    report(top, VULNGATE_SCANNER_STACK);
}
