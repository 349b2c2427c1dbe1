/* The scorer alone, on the board. Each file is one function. */
#include "board.h"

static _Alignas(VULNGATE_ALIGN) unsigned char memory[VULNGATE_SCORER_SIZE];

void serve(void)
{
    VulngateScorer *scorer;
    VulngateScore score;
    int length;

    check(vulngate_scorer_init(memory, sizeof memory, load_model(), &scorer));
    while ((length = receive_frame()) >= 0) {
        if (length > 0) {
            check(vulngate_scorer_push(scorer, frame, length));
            continue;
        }
        check(vulngate_scorer_finish(scorer, &score));
        send_word(SCORE);
        send_word(ticks());
        send_score(&score);
        send_word(score.flagged * FLAGGED);
    }
}
