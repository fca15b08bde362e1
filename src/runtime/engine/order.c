#include "runtime/engine/order.h"

const struct order_listener *order_listener;
const struct footprint_listener *footprint_listener;
