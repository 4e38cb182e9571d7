// Has the kernel read whole rows of an uncompressed TIFF of strips, before the cells need them. A
// cell reads a short span of each row, in which the kernel sees no order, so that each span would
// wait for the disk. It is only a hint, and takes the rows to be spread evenly over the file.
#ifndef WARP_READ_AHEAD_H
#define WARP_READ_AHEAD_H

#include "warp/layout.h"

typedef struct ReadAhead ReadAhead;

// Returns NULL if hints cannot be given, or would not pay. The layout must outlive the result.
ReadAhead *read_ahead_open(const Layout *layout, GDALDatasetH dataset, bool will_read_all);
void read_ahead_close(ReadAhead *ahead); // accepts NULL

// Asks for these rows, which may run past the edges, and for some more if all will be read. It is
// thread-safe.
void read_ahead_rows(ReadAhead *ahead, int top, int count);

#endif
