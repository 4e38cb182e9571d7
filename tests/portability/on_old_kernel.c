// on_old_kernel COMMAND...: runs the command with only the system calls of Linux 4.18.
#include <stdio.h>
#include <unistd.h>

#include "../unit/old_kernel.h"

int main(int count, char **arguments)
{
    if (count > 1 && hide_newer_system_calls())
        execvp(arguments[1], arguments + 1);
    perror(arguments[0]);
    return 1;
}
