/*
 * Preloaded, it stops the calendar at 2027-01-01T12:00:00Z, which is after every run in tests/data.
 * The clocks that time work go on.
 */
#include <time.h>

#define PRESENT_S 1798804800

time_t time(time_t *timer)
{
    if (timer)
        *timer = PRESENT_S;
    return PRESENT_S;
}
