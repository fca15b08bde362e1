#include "tool/cli/commands.h"

#include <fcntl.h>
#include <unistd.h>

int main(int argc, char **argv) {
    // A closed standard descriptor would be taken by the next file opened.
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
    return commands_run(argc, argv);
}
