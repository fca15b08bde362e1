# A project that runs its test under Heddle. With -DCMAKE_C_FLAGS=-DBUGGY it has a bug to find.
cmake_minimum_required(VERSION 3.21)
project(Tickets C)
enable_testing()
find_package(Heddle REQUIRED)
find_package(Threads REQUIRED)

# As it is built for users, Heddle switches threads at locks and other calls.
add_executable(test_plain test_tickets.c tickets.c)
target_link_libraries(test_plain PRIVATE Threads::Threads)
heddle_add_test(NAME plain COMMAND test_plain OPTIONS -n 10000)

# Instrumented, it also switches at atomics, and checks for data races.
add_library(tickets STATIC tickets.c)
heddle_instrument(tickets)
add_executable(test_instrumented test_tickets.c)
target_link_libraries(test_instrumented PRIVATE tickets Threads::Threads)
heddle_add_test(NAME instrumented COMMAND test_instrumented INSTRUMENT OPTIONS -n 10000)
