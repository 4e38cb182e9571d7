// Sets of the pixels of a cell and its margin, with a bit for each, and their spreading.
#ifndef CLOUD_CANVAS_H
#define CLOUD_CANVAS_H

#include "common/frame.h"

// No pixel of the cell may depend on one further away than the manifest's margin.
enum { MAX_MARGIN = 72 };

// A distance on the ground, in pixels each way.
typedef struct {
    int across, down;
} Reach;

typedef struct PixelSet PixelSet;

typedef struct {
    int margin, side;
    PixelSet *whole; // every pixel of the canvas
    PixelSet *spare; // for canvas_spread
} Canvas;

Canvas canvas_with_margin(Frame *frame, int margin);

// A new set is empty. It lasts as long as the frame.
PixelSet *pixel_set_new(Frame *frame);

// Gives a row of the set those of its pixels whose bytes have the flag, which is one bit.
void canvas_put_row(Canvas canvas, PixelSet *set, int row, const uint8_t *bytes, uint8_t flag);

// Adds the bits to the bytes of those pixels of a row that are in the set.
void canvas_mark_row(Canvas canvas, const PixelSet *set, int row, uint8_t bits, uint8_t *bytes);

void pixel_set_copy(PixelSet *set, const PixelSet *other);
void pixel_set_add(PixelSet *set, const PixelSet *other);
void pixel_set_remove(PixelSet *set, const PixelSet *other);
void pixel_set_keep(PixelSet *set, const PixelSet *other);

// Adds the pixels of `other`, moved by no more than MAX_MARGIN. Some may then lie outside the
// canvas, and must be dropped before the set is moved or spread.
void pixel_set_add_moved(PixelSet *set, const PixelSet *other, int across, int down);

// Replaces the set by the rest of the canvas.
void canvas_invert(Canvas canvas, PixelSet *set);

// It is no more than `max_pixels`, and may be none.
Reach reach_of(TileGrid grid, double km, int max_pixels);

// Adds to the set the ellipse of this reach around each of its pixels.
void canvas_spread(Canvas canvas, PixelSet *set, Reach reach);

#endif
