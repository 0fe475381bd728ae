#include "cli/report.h"

#include "base/numeric.h"
#include "cli/html.h"
#include "cli/plot.h"

/* A sample shows only its first figures, and a plot of more classes gets a row to itself. */
enum { MOST_SAMPLE_FIGURES = 8, MOST_NARROW_CLASSES = 6 };

static const char STYLE[] =
    ":root{color-scheme:light dark;--page:#f5f4f0;--card:#fff;--ink:#1c2129;--soft:#5c6572;"
    "--rule:#e1dfd8;--accent:#1f5fa8}\n"
    "@media(prefers-color-scheme:dark){:root{--page:#14171c;--card:#1d2229;--ink:#e8eaed;"
    "--soft:#9ba4b0;--rule:#323943;--accent:#79b1f2}}\n"
    "*{box-sizing:border-box}\n"
    "body{margin:0 auto;max-width:1180px;padding:32px 20px 56px;background:var(--page);"
    "color:var(--ink);font:15px/1.45 system-ui,sans-serif;overflow-wrap:anywhere}\n"
    "h1{margin:0;font-size:30px;letter-spacing:-.02em}h1 span{color:var(--accent)}\n"
    "h2{margin:36px 0 12px;font-size:20px}h3{margin:0 0 8px;font-size:15px}\n"
    "header p{margin:4px 0 24px;color:var(--soft)}\n"
    ".card{min-width:0;padding:16px;background:var(--card);border:1px solid var(--rule);"
    "border-radius:10px;break-inside:avoid}\n"
    ".summary,.plots{display:flex;flex-wrap:wrap;gap:16px;align-items:flex-start}\n"
    ".summary>.card{flex:1 1 440px}.plots>.card{flex:1 1 320px}"
    ".plots{flex:2 1 660px;min-width:0}\n"
    ".plots>.wide{flex-basis:100%}\n"
    "table{width:100%;border-collapse:collapse;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:5px 0 5px 12px;text-align:right;border-top:1px solid var(--rule)}\n"
    "th{font-weight:400}th:first-child{padding-left:0;text-align:left}\n"
    "thead th{border:0;color:var(--soft);font-size:13px}\n"
    ".group th[scope]{padding-left:16px}small{display:block;margin-top:8px;color:var(--soft)}\n"
    "td{width:6.5em;font-weight:600}td+td{font-weight:400;color:var(--soft)}\n"
    "svg{display:block;width:100%;margin:auto;font-size:12px;fill:var(--soft)}\n"
    ".axis,.count{fill:var(--ink)}.count{font-size:11px}.inverse{fill:var(--card)}\n"
    ".grid{fill:none;stroke:var(--rule)}.mark{fill:var(--accent)}\n"
    ".ideal{stroke:var(--soft);stroke-dasharray:4 4}\n"
    ".curve{fill:none;stroke:var(--accent);stroke-width:2.2;stroke-linejoin:round}\n"
    ".gallery{display:grid;gap:12px;grid-template-columns:repeat(auto-fill,minmax(min(100%,480px),"
    "1fr))}\n"
    "article h3{margin:0}.pictured{grid-column:1/-1}\n"
    "dl{display:flex;flex-wrap:wrap;gap:0 18px;margin:2px 0 10px;font-size:13px}\n"
    "dl div{display:flex;gap:5px}dt{color:var(--soft)}dd{margin:0;font-weight:600}\n"
    ".views{display:grid;gap:12px;grid-template-columns:repeat(auto-fill,minmax(140px,1fr))}\n"
    ".pictured .views{grid-template-columns:repeat(auto-fill,minmax(280px,1fr))}\n"
    "figure{margin:0}figure dl,figure dl div{display:block}figure dd{margin-bottom:4px}\n"
    "figcaption{margin-bottom:3px;color:var(--soft);font-size:13px}\n"
    "img{display:block;width:100%;height:auto;max-height:420px;object-fit:contain;"
    "object-position:left;border-radius:6px}\n";

static bool is_simple(const json_t *value) {
    return !json_is_object(value) && !json_is_array(value);
}

static void write_value(Buffer *page, const json_t *value) {
    if (json_is_string(value))
        html_text(page, json_string_value(value));
    else if (json_is_boolean(value))
        html_text(page, json_is_true(value) ? "yes" : "no");
    else
        html_number(page, json_is_number(value) ? json_number_value(value) : NAN);
}

static void write_row(Buffer *page, const char *name, const json_t *value, const json_t *beside,
                      bool has_baseline) {
    buffer_printf(page, "<tr>");
    html_element(page, "th scope='row'", name);
    buffer_printf(page, "<td>");
    write_value(page, value);
    if (has_baseline) {
        buffer_printf(page, "<td>");
        write_value(page, beside);
    }
    buffer_printf(page, "\n");
}

/* An object's members follow under its name. Arrays and anything deeper are left to the plots. */
static void write_rows(Buffer *page, const ReportPage *report, bool has_baseline) {
    const char *name, *member;
    json_t *value, *part;
    json_object_foreach ((json_t *)report->figures, name, value) {
        const json_t *beside = json_object_get(report->baseline, name);
        if (is_simple(value))
            write_row(page, name, value, beside, has_baseline);
        int members = 0;
        json_object_foreach (value, member, part) {
            if (!is_simple(part))
                continue;
            if (!members++) {
                buffer_printf(page, "<tbody class='group'><tr>");
                html_element(page, "th colspan='3'", name);
            }
            write_row(page, member, part, json_object_get(beside, member), has_baseline);
        }
        if (members)
            buffer_printf(page, "<tbody>");
    }
}

static void write_summary(Buffer *page, const ReportPage *report) {
    bool has_baseline = report->baseline_name && json_object_size(report->baseline);
    buffer_printf(
        page, "<section class='summary'><div class='card'><table><thead><tr><th>Figure<th>Result");
    if (has_baseline)
        buffer_printf(page, "<th>Baseline");
    buffer_printf(page, "<tbody>\n");
    write_rows(page, report, has_baseline);
    buffer_printf(page, "</table>");
    if (has_baseline)
        html_element(page, "small",
                     arena_printf(page->arena, "Baseline: %s", report->baseline_name));
    buffer_printf(page, "</div><div class='plots'>\n");
    for (size_t i = 0; i < report->plots.count; i++) {
        const Plot *plot = &report->plots.items[i];
        buffer_printf(page, "<div class='card%s'>",
                      plot->names && plot->count > MOST_NARROW_CLASSES ? " wide" : "");
        html_element(page, "h3", plot->title);
        plot_svg(page, plot);
        buffer_printf(page, "</div>\n");
    }
    buffer_printf(page, "</div></section>\n");
}

/* Leaves out what the whole set has too, such as the protocol. */
static void write_facts(Buffer *page, const json_t *facts, const json_t *of_set) {
    const char *name;
    json_t *value;
    int shown = 0;
    buffer_printf(page, "<dl>");
    json_object_foreach ((json_t *)facts, name, value) {
        if (!is_simple(value) || json_is_null(value) ||
            json_equal(value, json_object_get(of_set, name)) || shown++ >= MOST_SAMPLE_FIGURES)
            continue;
        buffer_printf(page, "<div>");
        html_element(page, "dt", name);
        buffer_printf(page, "<dd>");
        write_value(page, value);
        buffer_printf(page, "</dd></div>");
    }
    buffer_printf(page, "</dl>");
}

static void write_view(Buffer *page, const char *caption, Image picture, const json_t *facts) {
    if (!picture.rgb && !facts)
        return;
    buffer_printf(page, "<figure>");
    html_element(page, "figcaption", caption);
    if (picture.rgb)
        html_picture(page, picture, caption);
    else
        write_facts(page, facts, NULL);
    buffer_printf(page, "</figure>\n");
}

static void write_gallery(Buffer *page, const ReportGallery *gallery, const json_t *of_set) {
    if (!gallery->count)
        return;
    html_element(page, "h2", gallery->title);
    buffer_printf(page, "<div class='gallery'>");
    for (size_t i = 0; i < gallery->count; i++) {
        const ReportSample *sample = &gallery->samples[i];
        buffer_printf(page, "<article class='card%s'>", sample->guess.rgb ? " pictured" : "");
        html_element(page, "h3", sample->key);
        write_facts(page, sample->figures, of_set);
        buffer_printf(page, "<div class='views'>\n");
        write_view(page, "Photograph", sample->photo, NULL);
        write_view(page, "Truth", sample->truth, sample->true_answer);
        write_view(page, "Prediction", sample->guess, sample->answer);
        buffer_printf(page, "</div></article>\n");
    }
    buffer_printf(page, "</div>\n");
}

const FileKind REPORT_FILE = {"a report", .start = "<!doctype html>\n*\n<title>Strata *"};

Bytes report_html(const ReportPage *report, Arena *arena) {
    Buffer page = {.arena = arena};
    buffer_printf(&page, "<!doctype html>\n<html lang='en'><meta charset='utf-8'>"
                         "<meta name='viewport' content='width=device-width,initial-scale=1'>\n"
                         "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none';"
                         "img-src data:;style-src 'unsafe-inline'\">\n");
    html_element(&page, "title",
                 arena_printf(arena, "Strata %s: %s", report->task, report->source));
    buffer_printf(&page, "\n<style>\n%s</style>\n<header><h1>Strata ", STYLE);
    html_element(&page, "span", report->task);
    buffer_printf(&page, "</h1>");
    html_element(&page, "p", report->source);
    buffer_printf(&page, "</header>\n<main>");
    write_summary(&page, report);
    for (int i = 0; i < REPORT_GALLERIES; i++)
        write_gallery(&page, &report->galleries[i], report->figures);
    buffer_printf(&page, "</main></html>\n");
    return buffer_bytes(&page);
}
