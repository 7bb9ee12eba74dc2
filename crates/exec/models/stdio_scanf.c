/* <stdio.h>: formatted input, under each name that glibc's headers choose by dialect. */
#include "scan.h"

static int scan_file(FILE *file, const char *format, va_list arguments, Standard standard)
{
    return scan(&(Input){.stream = stream_of(file), .standard = standard}, format, arguments);
}

static int scan_text(const char *text, const char *format, va_list arguments, Standard standard)
{
    return scan(&(Input){.text = text, .standard = standard}, format, arguments);
}

#define SCANF(name, standard)                                                                      \
    int name(const char *format, ...)                                                              \
        WITH_ARGUMENTS(scan_file(stdin, format, arguments, standard))

#define VSCANF(name, standard)                                                                     \
    int name(const char *format, va_list arguments)                                                \
    {                                                                                              \
        return scan_file(stdin, format, arguments, standard);                                      \
    }

SCANF(scanf, BEFORE_C23)
SCANF(__isoc99_scanf, BEFORE_C23)
SCANF(__isoc23_scanf, SINCE_C23)
VSCANF(vscanf, BEFORE_C23)
VSCANF(__isoc99_vscanf, BEFORE_C23)
VSCANF(__isoc23_vscanf, SINCE_C23)

#define FSCANF(name, standard)                                                                     \
    int name(FILE *file, const char *format, ...)                                                  \
        WITH_ARGUMENTS(scan_file(file, format, arguments, standard))

#define VFSCANF(name, standard)                                                                    \
    int name(FILE *file, const char *format, va_list arguments)                                    \
    {                                                                                              \
        return scan_file(file, format, arguments, standard);                                       \
    }

FSCANF(fscanf, BEFORE_C23)
FSCANF(__isoc99_fscanf, BEFORE_C23)
FSCANF(__isoc23_fscanf, SINCE_C23)
VFSCANF(vfscanf, BEFORE_C23)
VFSCANF(__isoc99_vfscanf, BEFORE_C23)
VFSCANF(__isoc23_vfscanf, SINCE_C23)

#define SSCANF(name, standard)                                                                     \
    int name(const char *text, const char *format, ...)                                            \
        WITH_ARGUMENTS(scan_text(text, format, arguments, standard))

#define VSSCANF(name, standard)                                                                    \
    int name(const char *text, const char *format, va_list arguments)                              \
    {                                                                                              \
        return scan_text(text, format, arguments, standard);                                       \
    }

SSCANF(sscanf, BEFORE_C23)
SSCANF(__isoc99_sscanf, BEFORE_C23)
SSCANF(__isoc23_sscanf, SINCE_C23)
VSSCANF(vsscanf, BEFORE_C23)
VSSCANF(__isoc99_vsscanf, BEFORE_C23)
VSSCANF(__isoc23_vsscanf, SINCE_C23)
