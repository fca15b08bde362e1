// expect: pass
// libs: sqlite3
// options: -n 30
#include "../cases.h"

#include <sqlite3.h>

static sqlite3 *shared;

static sqlite3 *open_database(const char *name) {
    sqlite3 *database;
    assert(sqlite3_open(name, &database) == SQLITE_OK);
    sqlite3_busy_timeout(database, 60000);
    return database;
}

static void execute(sqlite3 *database, const char *statements) {
    assert(sqlite3_exec(database, statements, NULL, NULL, NULL) == SQLITE_OK);
}

static void *increment(void *unused) {
    sqlite3 *database = shared ? shared : open_database("counter.db");
    execute(database, "PRAGMA synchronous = OFF; UPDATE counter SET n = n + 1");
    if (!shared)
        sqlite3_close(database);
    return unused;
}

static void count_to_two(sqlite3 *database) {
    execute(database, "PRAGMA synchronous = OFF; CREATE TABLE counter AS SELECT 0 AS n");
    run_pair(increment);
    sqlite3_stmt *query;
    sqlite3_prepare_v2(database, "SELECT n FROM counter", -1, &query, NULL);
    assert(sqlite3_step(query) == SQLITE_ROW && sqlite3_column_int(query, 0) == 2);
}

// same: --reset fork
CASE(one_connection) {
    shared = open_database(":memory:");
    count_to_two(shared);
}

CASE(a_connection_each) {
    unlink("counter.db");
    count_to_two(open_database("counter.db"));
}
