// A clock for durations, which changes of the date do not disturb.
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

// Counts from some moment in the past.
double clock_seconds(void);

#endif
