// The open descriptors of this process.
#ifndef BASE_DESCRIPTORS_H
#define BASE_DESCRIPTORS_H

// Works as closefrom does, which glibc has only since 2.34. It is safe between fork and exec.
void descriptors_close_from(int first);

#endif
