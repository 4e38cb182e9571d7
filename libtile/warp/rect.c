#include "warp/rect.h"

Rect rect_overlap(Rect a, Rect b)
{
    int left = max_of(a.left, b.left);
    int top = max_of(a.top, b.top);
    int right = min_of(a.left + a.width, b.left + b.width);
    int bottom = min_of(a.top + a.height, b.top + b.height);
    return right > left && bottom > top ? (Rect){left, top, right - left, bottom - top} : (Rect){0};
}

Rect rect_hull(Rect a, Rect b)
{
    if (a.width == 0 || b.width == 0)
        return a.width == 0 ? b : a;
    int left = min_of(a.left, b.left);
    int top = min_of(a.top, b.top);
    return (Rect){left, top, max_of(a.left + a.width, b.left + b.width) - left,
                  max_of(a.top + a.height, b.top + b.height) - top};
}

void rect_halve(Rect rect, Rect halves[2])
{
    halves[0] = halves[1] = rect;
    if (rect.width >= rect.height) {
        halves[0].width = rect.width / 2;
        halves[1].left += halves[0].width;
        halves[1].width -= halves[0].width;
    } else {
        halves[0].height = rect.height / 2;
        halves[1].top += halves[0].height;
        halves[1].height -= halves[0].height;
    }
}
