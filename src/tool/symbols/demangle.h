#pragma once

// A symbol as its author would name it, interned: "Queue::push" for the mangled form of
// "void Queue<int>::push(int&&)", and "count" for the compiler's "count.0".
const char *demangle(const char *symbol);
