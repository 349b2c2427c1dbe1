/* Scores one function with your own model. It needs no C library, so it suits bare metal. */
#include "vulngate.h"

/* From `vulngate export --format c`. */
extern const unsigned char vulngate_model_data[];
extern const size_t vulngate_model_data_size;

static _Alignas(VULNGATE_ALIGN) unsigned char memory[VULNGATE_MODEL_SIZE];

int main(void)
{
    static const char function[] = "void greet(char *name) { char line[8]; strcpy(line, name); }";
    const VulngateModel *model;
    VulngateScore score;

    if (vulngate_model_load(memory, sizeof memory, vulngate_model_data, vulngate_model_data_size, &model))
        return 255;
    if (vulngate_score(model, function, sizeof function - 1, &score))
        return 255;
    return (int)(100 * score.probability / VULNGATE_ONE); /* in percent */
}
