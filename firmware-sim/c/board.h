/* The emulated board, as src/board/support.rs has it in Rust. src/lib.rs describes the wire. */
#ifndef BOARD_H
#define BOARD_H

#include "vulngate.h"

enum { CHUNK = 64 };
enum Record { FUNCTION = 1, END_OF_FILE = 2, SCORE = 3 };
enum Flag { FLAGGED = 1, INTACT = 2, CUES_COMPLETE = 4 };

/* The flash slot that holds the model. */
extern const unsigned char _model_start[], _model_end[];
extern unsigned char frame[CHUNK];

/* Each program defines this. */
void serve(void);

/* Stops with an error unless the call succeeded. */
void check(VulngateStatus status);

const VulngateModel *load_model(void);

/* Fills `frame` and returns its length, or -1 if the input is over. */
int receive_frame(void);
void rewind_input(void);

void send(const void *bytes, size_t length);
void send_word(uint32_t word);
void send_score(const VulngateScore *score);

/* A count of clock ticks since the model was loaded, modulo 2^32. */
uint32_t ticks(void);

/* Marks the free stack, and later finds the lowest address that was used since. */
void paint_stack(void);
uintptr_t stack_low_water(void);

static inline __attribute__((always_inline)) uintptr_t stack_pointer(void)
{
    uintptr_t pointer;

    __asm volatile("mov %0, sp" : "=r"(pointer));
    return pointer;
}

#endif
