#include "cli/plot.h"

#include "base/numeric.h"
#include "cli/html.h"

#include <string.h>

enum { WIDTH = 400, HEIGHT = 300, LEFT = 58, RIGHT = 14, TOP = 10, BOTTOM = 46, MOST_DOTS = 30 };
enum { CELL = 30, LETTER_WIDTH = 7, LONGEST_NAME = 24 };

/* A logarithmic axis keeps `low`, `high` and `tick` in powers of ten. */
typedef struct {
    double low, high, tick;
    bool logarithmic;
} Axis;

static bool is_drawn(const Plot *plot, size_t i) {
    return isfinite(plot->x[i]) && isfinite(plot->y[i]);
}

static void widen_range(const Plot *plot, const double *values, Axis *axis) {
    for (size_t i = 0; i < plot->count; i++) {
        if (is_drawn(plot, i)) {
            axis->low = fmin(axis->low, values[i]);
            axis->high = fmax(axis->high, values[i]);
        }
    }
}

/* Runs from a round number to a round number; a linear axis includes 0. */
static Axis fit_axis(const Plot *plot, const double *values, const double *also) {
    Axis axis = {INFINITY, -INFINITY, 1, false};
    widen_range(plot, values, &axis);
    widen_range(plot, plot->diagonal ? also : values, &axis);
    if (axis.low > 0 && axis.high > 1 && axis.high > 100 * axis.low)
        return (Axis){floor(log10(axis.low)), ceil(log10(axis.high)), 1, true};
    double low = fmin(axis.low, 0), high = fmax(axis.high, 0);
    if (!(high - low > 1e-12))
        high = 1;
    double least = (high - low) / 5, tick = pow(10, floor(log10(least)));
    double ratio = least / tick - 1e-9;
    tick *= ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10;
    return (Axis){floor(low / tick) * tick, ceil(high / tick - 1e-9) * tick, tick, false};
}

static double share_along(Axis axis, double value) {
    return ((axis.logarithmic ? log10(value) : value) - axis.low) / (axis.high - axis.low);
}

static double across(Axis axis, double value) {
    return LEFT + (WIDTH - LEFT - RIGHT) * share_along(axis, value);
}

static double down(Axis axis, double value) {
    return HEIGHT - BOTTOM - (HEIGHT - TOP - BOTTOM) * share_along(axis, value);
}

static void draw_ticks(Buffer *page, Axis axis, bool horizontal) {
    for (long i = 0; i <= lround((axis.high - axis.low) / axis.tick); i++) {
        double place = (rint(axis.low / axis.tick) + (double)i) * axis.tick;
        double value = axis.logarithmic ? pow(10, place) : place;
        if (horizontal)
            buffer_printf(
                page,
                "<path class='grid' d='M%.1f %dV%d'/><text x='%.1f' y='%d' text-anchor='middle'>",
                across(axis, value), TOP, HEIGHT - BOTTOM, across(axis, value),
                HEIGHT - BOTTOM + 16);
        else
            buffer_printf(
                page,
                "<path class='grid' d='M%d %.1fH%d'/><text x='%d' y='%.1f' text-anchor='end'>",
                LEFT, down(axis, value), WIDTH - RIGHT, LEFT - 6, down(axis, value) + 4);
        buffer_printf(page, "%.4g</text>", value);
    }
}

static void open_svg(Buffer *page, const Plot *plot, int width, int height) {
    buffer_printf(page, "<svg role='img' viewBox='0 0 %d %d' style='max-width:%dpx'>", width,
                  height, width * 5 / 4);
    html_element(page, "title", plot->title);
}

static void label_axes(Buffer *page, const Plot *plot, int centre_x, int centre_y,
                       int x_label_row) {
    const char *style = "text class='axis' text-anchor='middle'";
    html_element(page, arena_printf(page->arena, "%s x='%d' y='%d'", style, centre_x, x_label_row),
                 plot->x_label);
    html_element(
        page,
        arena_printf(page->arena, "%s transform='translate(13 %d)rotate(-90)'", style, centre_y),
        plot->y_label);
}

static void draw_curve(Buffer *page, const Plot *plot) {
    Axis x_axis = fit_axis(plot, plot->x, plot->y), y_axis = fit_axis(plot, plot->y, plot->x);
    open_svg(page, plot, WIDTH, HEIGHT);
    draw_ticks(page, x_axis, true);
    draw_ticks(page, y_axis, false);
    label_axes(page, plot, (LEFT + WIDTH - RIGHT) / 2, (TOP + HEIGHT - BOTTOM) / 2, HEIGHT - 8);
    if (plot->diagonal)
        buffer_printf(page, "<path class='ideal' d='M%d %dL%d %d'/>", LEFT, HEIGHT - BOTTOM,
                      WIDTH - RIGHT, TOP);
    buffer_printf(page, "<polyline class='curve' points='");
    for (size_t i = 0; i < plot->count; i++) {
        if (is_drawn(plot, i))
            buffer_printf(page, "%.1f,%.1f ", across(x_axis, plot->x[i]), down(y_axis, plot->y[i]));
    }
    buffer_printf(page, "'/>");
    for (size_t i = 0; i < plot->count && plot->count <= MOST_DOTS; i++) {
        if (is_drawn(plot, i))
            buffer_printf(page,
                          "<circle class='mark' r='3.5' cx='%.1f' cy='%.1f'><title>%.4g, "
                          "%.4g</title></circle>",
                          across(x_axis, plot->x[i]), down(y_axis, plot->y[i]), plot->x[i],
                          plot->y[i]);
    }
}

/* A long name is cut between characters, and shows in full under the pointer. */
static void draw_name(Buffer *page, const char *name, int x, int y, int angle) {
    int length = (int)strnlen(name, LONGEST_NAME);
    while (length && (name[length] & 0xC0) == 0x80)
        length--;
    buffer_printf(page, "<text text-anchor='end' transform='translate(%d %d)rotate(%d)'>", x, y,
                  angle);
    html_text(page,
              arena_printf(page->arena, "%.*s%s", length, name, name[length] ? "\u2026" : ""));
    html_element(page, "title", name);
    buffer_printf(page, "</text>");
}

/* A cell is as dark as its share of its row. */
static void draw_matrix_row(Buffer *page, const double *cells, int count, int left, int top) {
    double total = 0;
    for (int i = 0; i < count; i++)
        total += cells[i];
    for (int i = 0; i < count; i++) {
        if (!(cells[i] > 0))
            continue;
        double shade = 0.08 + 0.92 * cells[i] / total;
        int x = left + i * CELL;
        buffer_printf(
            page,
            "<rect class='mark' x='%d' y='%d' width='%d' height='%d' rx='3' opacity='%.2f'/>"
            "<text class='count%s' text-anchor='middle' x='%d' y='%d'>",
            x + 1, top + 1, CELL - 2, CELL - 2, shade, shade > 0.6 ? " inverse" : "", x + CELL / 2,
            top + CELL / 2 + 4);
        html_number(page, cells[i]);
        buffer_printf(page, "</text>");
    }
}

static void draw_matrix(Buffer *page, const Plot *plot) {
    int count = (int)plot->count, side = count * CELL, longest = 0;
    for (int i = 0; i < count; i++)
        longest = MAX(longest, (int)strnlen(plot->names[i], LONGEST_NAME + 1));
    int left = 30 + LETTER_WIDTH * longest, height = side + 40 + LETTER_WIDTH * longest * 3 / 4;
    open_svg(page, plot, left + side + RIGHT, height);
    label_axes(page, plot, left + side / 2, side / 2, height - 6);
    buffer_printf(page, "<rect class='grid' x='%d' width='%d' height='%d' rx='4'/>", left, side,
                  side);
    for (int i = 0; i < count; i++) {
        draw_name(page, plot->names[i], left - 6, i * CELL + CELL / 2 + 4, 0);
        draw_name(page, plot->names[i], left + i * CELL + CELL / 2 + 4, side + 12, -45);
        draw_matrix_row(page, plot->y + i * plot->count, count, left, i * CELL);
    }
}

void plot_svg(Buffer *page, const Plot *plot) {
    (plot->names ? draw_matrix : draw_curve)(page, plot);
    buffer_printf(page, "</svg>");
}
