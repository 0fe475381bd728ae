#include "train/order/options.h"

const Option ORDER_OPTIONS[] = {
    {"C", "VALUE", "the SVMs' C (default: chosen on held-out data)", OPTION_REAL,
     offsetof(OrderSettings, c), .least = 1e-6, .most = 1e9},
    {"edges", "MODEL|none",
     "reuse this boundary detector, or make a model for given masks only (default: train one)",
     OPTION_TEXT, .offset = offsetof(OrderSettings, edges)},
    {0},
};

bool order_check(const OrderSettings *settings, bool has_svm, Error *error) {
    return has_svm || settings->c == 0 ||
           fail_usage(error, "--C is for an SVM, and this model has none");
}
