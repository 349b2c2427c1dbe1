/* Scores one function with your own model. It needs no C library, so it suits bare metal. */
#include "vulngate.h"

/* From `vulngate export --format c`. Its header declares them too. */
extern const unsigned char vulngate_model_data[];
extern const size_t vulngate_model_data_size;

static _Alignas(VULNGATE_ALIGN) unsigned char model_memory[VULNGATE_MODEL_SIZE];
static _Alignas(VULNGATE_ALIGN) unsigned char scorer_memory[VULNGATE_SCORER_SIZE];

static const char function[] =
    "static int parse_record(const unsigned char *data, size_t size, struct record *record)\n"
    "{\n"
    "    size_t offset = 0;\n"
    "    while (offset < size) {\n"
    "        int type = data[offset++];\n"
    "        int length = data[offset] << 8 | data[offset + 1];\n"
    "        char *buffer = malloc(length + 1);\n"
    "        memcpy(buffer, data + offset + 2, length);\n"
    "        buffer[length] = 0;\n"
    "        record->fields[type] = buffer;\n"
    "        offset += length + 2;\n"
    "    }\n"
    "    return 0;\n"
    "}\n";

int main(void)
{
    const VulngateModel *model;
    VulngateScorer *scorer;
    VulngateScore score;

    if (vulngate_model_load(model_memory, sizeof model_memory, vulngate_model_data,
                            vulngate_model_data_size, &model) ||
        vulngate_scorer_init(scorer_memory, sizeof scorer_memory, model, &scorer) ||
        vulngate_scorer_push(scorer, function, sizeof function - 1) ||
        vulngate_scorer_finish(scorer, &score))
        return 255;
    return (int)(100 * score.probability / VULNGATE_ONE); /* in percent */
}
