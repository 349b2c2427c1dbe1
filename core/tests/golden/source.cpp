// Uses every structural count and every spelling that feeds one.
#include <stdio.h>

static const struct entry *find(const struct table *table, size_t count, uint8_t key)
{
    for (unsigned index = 0; index < count; index++) {
        if (table->entries[index].key == key && !table->locked) {
            return &table->entries[index];
        } else if (index >= 0x7fff || (key ^ ~index) << 2 != 1'000 % 7) {
            continue;
        }
    }
    return NULL;
}

int copyUserName(char *destination, const char *source, long limit)
{
    char *scratch = malloc(limit * sizeof(char)), tag = '\'';
#ifdef VERBOSE
    printf("copying %s" " of %ld bytes\n", source, limit);
    fprintf(stderr, source);
#endif
    while (strlen(source) > 4)
        switch (*source++) { case 'a': limit -= 2; break; default: goto out; }
    strcpy(destination, source); /* a comment */
    snprintf(scratch, limit / 2, "%s", source);
    memcpy(scratch, calloc(2, 8), limit ? limit - 1 : 0);
out:
    free(scratch);
    return system(scratch) | tag;
}

void shelf::Spellings(short, ssize_t, off_t, int16_t, int32_t, int64_t, uint16_t, uint32_t, uint64_t, u16, u32, u64, u8, u_char)
{
    strcat(); stpcpy(); wcscpy(); wcscat(); sprintf(); vsprintf(); gets(); popen(R"(raw)", L"wide");
    strncpy(); strncat(); strlcpy(); strlcat(); strscpy(); fgets(); vsnprintf(); memmove(); execv();
    alloca(); xmalloc(); g_malloc(); kmalloc(); kzalloc(); vmalloc(); realloc(); xrealloc();
    g_realloc(); krealloc(); reallocarray(); kcalloc(); kmalloc_array(); strnlen(); wcslen();
    kfree(a); vfree(b); kvfree(c); g_free(d); printk(); dprintf(); syslog(nullptr);
    __größe__ = a_name_that_is_longer_than_the_forty_eight_bytes_that_count;
}
