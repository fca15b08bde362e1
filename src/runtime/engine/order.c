#include "runtime/engine/order.h"

const struct order_listener *order_listener;
void (*footprint_listener)(uintptr_t object, enum access access);
