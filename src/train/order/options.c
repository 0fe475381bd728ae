#include "train/order/options.h"

const Option ORDER_OPTIONS[] = {ORDER_OPTION_ROWS(0), {0}};

bool order_check(const OrderSettings *settings, bool has_svm, Error *error) {
    return has_svm || settings->c == 0 ||
           fail_usage(error, "--C is for an SVM, and this model has none");
}
