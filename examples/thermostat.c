/* A controller with private state and a driver that is not here. chaski builds the state by calling
 * the public functions, and writes stubs for the driver. */
#include <stdbool.h>
#include <stdlib.h>

#define HYSTERESIS 2
#define MAX_FAILURES 3

int sensor_read(int *degrees);
void heater_set(bool on);

enum state { IDLE, HEATING, BROKEN };

struct thermostat {
    enum state state;
    int target;
    int failures;
};

struct thermostat *thermostat_create(int target)
{
    if (target < 5 || target > 30)
        return NULL;
    struct thermostat *thermostat = calloc(1, sizeof *thermostat);
    if (thermostat)
        thermostat->target = target;
    return thermostat;
}

static void enter(struct thermostat *thermostat, enum state state)
{
    thermostat->state = state;
    heater_set(state == HEATING);
}

enum state thermostat_step(struct thermostat *thermostat)
{
    int degrees = 0;
    if (thermostat->state == BROKEN)
        return BROKEN;
    if (sensor_read(&degrees) != 0) {
        if (++thermostat->failures == MAX_FAILURES)
            enter(thermostat, BROKEN);
        return thermostat->state;
    }
    thermostat->failures = 0;
    if (thermostat->state == IDLE && degrees <= thermostat->target - HYSTERESIS)
        enter(thermostat, HEATING);
    else if (thermostat->state == HEATING && degrees >= thermostat->target)
        enter(thermostat, IDLE);
    return thermostat->state;
}

void thermostat_destroy(struct thermostat *thermostat)
{
    free(thermostat);
}
