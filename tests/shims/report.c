#include "shim.h"

#include "base/file.h"
#include "base/numeric.h"
#include "cli/report.h"

#include <string.h>

/* A page with `name` in every place that takes a user's text. */
double shim_report(const char *name, const char *figures_text, uint8_t *rgb, int width, int height,
                   const char *path) {
    Arena arena = {0};
    Error error;
    json_t *figures = json_parse((Bytes){figures_text, strlen(figures_text)}, &arena, &error);
    const double x[] = {0.1, 0.5, NAN, 0.9}, y[] = {0.2, 0.4, 0.7, 0.95},
                 metres[] = {0.5, 3, 40, 900};
    const double confusion[] = {41, 3, 0, 7, 22, 5, 0, 0, 0};
    const char *names[] = {"box", name, "sky+background+ground"};
    Plot plots[] = {
        {"Calibration", "confidence", "accuracy", COUNT_OF(x), x, y, NULL, true},
        {name, name, name, COUNT_OF(y), metres, y, NULL, false},
        {"Confusion", "predicted", "true", COUNT_OF(names), NULL, confusion, names, false},
        {"Empty", "x", "y", 0, NULL, NULL, NULL, false}};
    Image photo = {width, height, rgb};
    ReportSample samples[] = {{name, figures, photo, photo, photo, NULL, NULL},
                              {"plain", NULL, photo, .answer = figures}};
    ReportPage page = {"stage",
                       name,
                       name,
                       figures,
                       figures,
                       {plots, COUNT_OF(plots), 0},
                       {{"Best", samples, 1}, {"Typical", NULL, 0}, {"Worst", samples + 1, 1}}};
    bool ok = figures && file_write(path, report_html(&page, &arena), FILE_PLAIN, &arena, &error);
    arena_free(&arena);
    return ok;
}
