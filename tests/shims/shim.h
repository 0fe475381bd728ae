/* Shims are called from Python alone, so they have no prototypes. Each returns a double. */
#pragma once

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
