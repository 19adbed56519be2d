// A work-group searches one line, which stays in its caches.

#include "select/select.h"
#include "select/alone.h"

KERNEL select_whole(const Params p, TABLE(Axis) lines, OPERAND(in), OPERAND(places), OPERAND(out))
{
    SHARED Search search;
    SHARED Element kept[ROOM];
    SHARED Key sorted[ROOM];
    FOR_EACH_TASK(number, p) {
        const Point origin = locate(lines, number);
        global const Element *line = FIRST(Element, in) + origin.at[IN];
        Extremes bounds = extremes_of(p, &search, line, p.length);
        if (p.spoils && bounds.highest > LAST_NUMBER) bounds.lowest = bounds.highest = QUIET_NAN;
        take_places(p, &search, FIRST(long, places) + origin.at[PLACES]);
        find_targets(p, &search, p.targets, line, p.length, bounds, kept, sorted);
        put_results(p, &search, FIRST(Element, out) + origin.at[OUT]);
    }
}
