#include "runtime/engine/seats.h"

uint32_t seats_width = 1;
uint8_t seats_in_byte[256][8];

void seats_prepare(void) {
    for (unsigned byte = 0; byte < 256; byte++)
        for (unsigned rest = byte, rank = 0; rest; rest &= rest - 1)
            seats_in_byte[byte][rank++] = __builtin_ctz(rest);
}
