/* <stdio.h>: printing the last error. */
#include "error_messages.h"
#include "stdio_write.c"

void perror(const char *context)
{
    const char *message = error_message(error_number);
    if (context && *context) {
        write_text(context, stderr);
        write_text(": ", stderr);
    }
    write_text(message, stderr);
    write_byte('\n', stderr);
}
