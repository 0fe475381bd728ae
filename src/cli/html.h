/* Pieces of an HTML page. */
#pragma once

#include "base/buffer.h"
#include "image/image.h"

/* Any bytes as text, safe in an element and in a quoted attribute. */
void html_text(Buffer *page, const char *text);

/* <TAG>text</TAG>. `opening` is the tag, perhaps followed by attributes. */
void html_element(Buffer *page, const char *opening, const char *text);

/* Whole numbers in full, others to four digits, and a dash for NaN. */
void html_number(Buffer *page, double value);

/* An <img> that carries its own data. */
void html_picture(Buffer *page, Image picture, const char *description);
