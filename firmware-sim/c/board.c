#include "board.h"

enum Call { OPEN = 1, WRITE = 5, READ = 6, SEEK = 10, EXIT = 0x18 };
enum OpenMode { READ_BINARY = 1, WRITE_BINARY = 5 };
enum Exit { SUCCESS = 0x20026, FAILURE = 0x20023 };

#define PAINT 0xc5c5c5c5u
#define TICK_MASK 0xffffffu
#define SYSTICK ((volatile struct { uint32_t control, reload, current; } *)0xe000e010)
#define RUN_ON_CORE_CLOCK 5

extern uint32_t __sheap[], _stack_start[];

unsigned char frame[CHUNK];
static _Alignas(VULNGATE_ALIGN) unsigned char model_memory[VULNGATE_MODEL_SIZE];
static uintptr_t input, output;
static uint32_t counter, elapsed;

static inline __attribute__((always_inline)) uintptr_t trap(enum Call call, uintptr_t argument)
{
    register uintptr_t r0 __asm("r0") = call;
    register uintptr_t r1 __asm("r1") = argument;

    __asm volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

static inline __attribute__((always_inline)) uintptr_t
semihost(enum Call call, uintptr_t first, uintptr_t second, uintptr_t third)
{
    uintptr_t arguments[] = { first, second, third };

    return trap(call, (uintptr_t)arguments);
}

static void fail(void)
{
    trap(EXIT, FAILURE);
}

void check(VulngateStatus status)
{
    if (status != VULNGATE_STATUS_OK)
        fail();
}

const VulngateModel *load_model(void)
{
    const VulngateModel *model;
    size_t slot = (uintptr_t)_model_end - (uintptr_t)_model_start;

    check(vulngate_model_load(model_memory, sizeof model_memory, _model_start, slot, &model));
    ticks();
    elapsed = 0;
    return model;
}

int receive_frame(void)
{
    /* A read returns how much is missing. */
    if (semihost(READ, input, (uintptr_t)frame, 1) != 0 || frame[0] > CHUNK)
        return -1;
    int length = frame[0];
    ticks();
    return length == 0 || semihost(READ, input, (uintptr_t)frame, length) == 0 ? length : -1;
}

void rewind_input(void)
{
    semihost(SEEK, input, 0, 0);
}

void send(const void *bytes, size_t length)
{
    semihost(WRITE, output, (uintptr_t)bytes, length);
}

__attribute__((noinline)) void send_word(uint32_t word)
{
    semihost(WRITE, output, (uintptr_t)&word, sizeof word);
}

void send_score(const VulngateScore *score)
{
    send_word((uint32_t)score->logit);
    send_word(score->probability);
    send(score->gates, sizeof score->gates);
}

/* SysTick counts down in 24 bits, so this must be called before it goes round. */
uint32_t ticks(void)
{
    uint32_t before = counter;

    counter = SYSTICK->current;
    return elapsed += (before - counter) & TICK_MASK;
}

void paint_stack(void)
{
    for (volatile uint32_t *word = __sheap; (uintptr_t)word < stack_pointer(); word++)
        *word = PAINT;
}

uintptr_t stack_low_water(void)
{
    volatile uint32_t *word = __sheap;

    while (*word == PAINT)
        word++;
    return (uintptr_t)word;
}

/* Out of line, so that its locals are off the stack while a program runs. */
static __attribute__((noinline)) void start(void)
{
    paint_stack();
    SYSTICK->reload = TICK_MASK;
    SYSTICK->control = RUN_ON_CORE_CLOCK;
    input = semihost(OPEN, (uintptr_t)"input", READ_BINARY, sizeof "input" - 1);
    output = semihost(OPEN, (uintptr_t)"output", WRITE_BINARY, sizeof "output" - 1);
}

void reset(void)
{
    start();
    serve();
    send_word((uintptr_t)_stack_start - stack_low_water());
    trap(EXIT, SUCCESS);
}

/* Reset, NMI and hard fault. */
__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = { reset, fail, fail };
