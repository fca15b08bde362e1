// expect: pass
// build: instrumented
// compiler: gcc clang
// options: --no-shrink
// The C++ runtime synchronises both in line and inside its own library.
#include "../cases.h"

#include <exception>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>

static int hits;

struct Shape {
    virtual ~Shape() = default;
    virtual int sides() const {
        return hits;
    }
};

template <class Work> static void twice(Work work) {
    std::thread first(work), second(std::move(work));
    first.join();
    second.join();
}

CASE(statics) {
    twice([] {
        static std::string name(100, 'x');
        assert(name[50] == 'x');
    });
}

CASE(shared_pointer) {
    twice([shape = std::make_shared<Shape>()] { assert(shape->sides() == 0); });
}

struct Failure {
    std::string reason = std::string(100, 'x');
};

CASE(shared_exception) {
    auto rethrow = [](const std::exception_ptr &error) {
        try {
            std::rethrow_exception(error);
        } catch (const Failure &failure) {
            assert(failure.reason[50] == 'x');
        }
    };
    std::exception_ptr error = std::make_exception_ptr(Failure());
    std::thread first(rethrow, error), second(rethrow, std::move(error));
    first.join();
    second.join();
}

// expect: race
CASE(race_in_lambda) {
    twice([] { hits++; });
}

// expect: use-after-free
CASE(deleted_object) {
    static Shape *volatile shape = new Shape;
    std::thread deleter([] { delete shape; });
    deleter.join();
    exit(shape->sides());
}
