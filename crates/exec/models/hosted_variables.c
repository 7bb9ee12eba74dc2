/* <stdlib.h>: the environment's variables. */
#include "errno.c"
#include "primitives.h"
#include "text.h"

/* Both give the test case the variable if it lacks it. */
extern int __chaski_variable_is_set(const char *name);
extern char *__chaski_variable(const char *name);

enum { MOST_SETTINGS = 16, SETTING_BYTES = 256 };

/* What the program has set or unset, which hides what it was given. */
static struct {
    char name[SETTING_BYTES], value[SETTING_BYTES], is_set;
} settings[MOST_SETTINGS];
static int setting_count;

static char *value_of_variable(const char *name)
{
    for (int at = setting_count; at-- > 0;)
        if (!compare_bytes((void *)settings[at].name, (void *)name, text_length(name) + 1))
            return settings[at].is_set ? settings[at].value : NULL;
    return __chaski_variable_is_set(name) ? __chaski_variable(name) : NULL;
}

char *__hosted_getenv(const char *name) { return value_of_variable(name); }
char *__hosted_secure_getenv(const char *name) { return value_of_variable(name); }

static int change_variable(const char *name, const char *value, int overwrites)
{
    size_t length = 0, value_length = value ? text_length(value) : 0;
    while (name[length] && name[length] != '=')
        length++;
    if (length == 0 || name[length]) {
        error_number = EINVAL;
        return -1;
    }
    if (!overwrites && value_of_variable(name))
        return 0;
    if (setting_count == MOST_SETTINGS || length >= SETTING_BYTES || value_length >= SETTING_BYTES)
        __chaski_unsupported("more than 16 changes to the environment, or one of over 255 bytes");
    __builtin_memcpy(settings[setting_count].name, name, length);
    __builtin_memcpy(settings[setting_count].value, value ? value : "", value_length);
    settings[setting_count++].is_set = value != NULL;
    return 0;
}

int __hosted_setenv(const char *name, const char *value, int overwrites)
{
    return change_variable(name, value, overwrites);
}

int __hosted_unsetenv(const char *name) { return change_variable(name, NULL, 1); }
