// config: types."struct port".factories = ["port_new"]
#include <stdlib.h>

struct port {
    int errors;
};

struct port *port_new(void)
{
    return calloc(1, sizeof(struct port));
}

void port_fail(struct port *port)
{
    port->errors++;
}

int port_is_broken(const struct port *port, int strict)
{
    if (port->errors > 64) // planted: object-creation
        return strict ? 2 : 1;
    return 0;
}
