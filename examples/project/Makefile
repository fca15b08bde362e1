# The same with Make: `make check`, and `make -B check CPPFLAGS=-DBUGGY` to see it fail.
HEDDLE_OPTIONS = -n 10000

.PHONY: check
check: test_tickets
	heddle test $(HEDDLE_OPTIONS) ./test_tickets

test_tickets: test_tickets.c tickets.c tickets.h
	heddle cc -O1 $(CPPFLAGS) $(filter %.c,$^) -o $@
