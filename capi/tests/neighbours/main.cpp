// Links vulngate beside the C library's maths, another Rust library and an exported model. It
// prints the logit of its argument.
#include <cmath>
#include <cstdio>
#include <cstring>

#include "model.h"
#include "vulngate.h"

extern "C" size_t other_library_digits(unsigned number);

alignas(VULNGATE_ALIGN) static unsigned char memory[VULNGATE_MODEL_SIZE];

int main(int count, char **arguments)
{
    const VulngateModel *model;
    VulngateScore score;

    if (count != 2 || other_library_digits(std::floor(std::sqrt(count * 5e3))) != 3)
        return 1;
    if (vulngate_model_load(memory, sizeof memory, vulngate_model_data, vulngate_model_data_size, &model) ||
        vulngate_score(model, arguments[1], std::strlen(arguments[1]), &score))
        return 2;
    std::printf("%ld\n", static_cast<long>(score.logit));
}
