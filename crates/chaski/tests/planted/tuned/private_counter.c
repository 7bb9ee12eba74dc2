// gen: --public-only
#include <stdlib.h>

struct meter {
    int ticks;
};

struct meter *meter_new(void)
{
    return calloc(1, sizeof(struct meter));
}

void meter_tick(struct meter *meter)
{
    meter->ticks++;
}

int meter_is_due(const struct meter *meter, int grace)
{
    if (meter->ticks > 500) // planted: object-creation
        return grace ? 1 : 2;
    return 0;
}
