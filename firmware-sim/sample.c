/*
 * A toy command shell for a sensor node, as input for the scanner.
 * It has two flaws on purpose: do not use it for anything else.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ARGUMENTS 8
#define HISTORY 32

struct node {
    char name[16];
    int32_t readings[HISTORY]; /* a ring, in tenths of a degree */
    size_t taken;
};

/* Cuts the line into words where it stands, and returns how many it has. */
static int split_words(char *line, char *words[MAX_ARGUMENTS])
{
    int count = 0;

    while (*line != '\0' && count < MAX_ARGUMENTS) {
        while (*line == ' ')
            *line++ = '\0';
        if (*line == '\0')
            break;
        words[count++] = line;
        while (*line != '\0' && *line != ' ')
            line++;
    }
    return count;
}

/* The mean of the readings that the ring still holds. */
static int32_t mean_reading(const struct node *node)
{
    size_t held = node->taken < HISTORY ? node->taken : HISTORY;
    int64_t total = 0;

    for (size_t index = 0; index < held; index++)
        total += node->readings[index];
    return held == 0 ? 0 : (int32_t)(total / (int64_t)held);
}

/* Carries out one line from the serial port. Returns 0 if it was understood. */
int run_command(struct node *node, char *line)
{
    char *words[MAX_ARGUMENTS];
    int count = split_words(line, words);

    if (count == 2 && strcmp(words[0], "name") == 0) {
        /* The first flaw: the new name may be longer than its field. */
        strcpy(node->name, words[1]);
    } else if (count == 2 && strcmp(words[0], "add") == 0) {
        node->readings[node->taken++ % HISTORY] = atoi(words[1]);
    } else if (count == 1 && strcmp(words[0], "mean") == 0) {
        printf("%s: %ld tenths of a degree\n", node->name, (long)mean_reading(node));
    } else {
        /* The second: the sender chooses the format. */
        printf(line);
        puts(": unknown command; try name, add or mean");
        return -1;
    }
    return 0;
}
