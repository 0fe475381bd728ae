/* The largest inputs that are accepted. Each is checked before memory is spent on the input.
 * docs/formats.md lists them. */
#pragma once

enum {
    LIMIT_PIXELS = 1 << 28,
    LIMIT_SIDE = 65500, /* JPEG's own */
    LIMIT_SEGMENTS = 1 << 16,
    LIMIT_MEMBER_BYTES = 1 << 30,
    LIMIT_JSON_BYTES = 1 << 24,
    LIMIT_MASK_JSON_BYTES = 1 << 27,
    LIMIT_JSON_DEPTH = 64,
    LIMIT_MODEL_BYTES = 1 << 30, /* packed or unpacked */
    LIMIT_MODEL_ARRAYS = 1 << 14,
    LIMIT_ENCODER_BYTES = 2000 * 1000 * 1000,
    LEAST_TOKENS = 16,
    LIMIT_TOKENS = 4096,
    /* These shut out values that are plainly in another unit. */
    LEAST_VIEW_DEGREES = 4,
    LIMIT_VIEW_DEGREES = 150,
    LEAST_FOCAL_35MM = 9,
    LIMIT_FOCAL_35MM = 1200,
};
