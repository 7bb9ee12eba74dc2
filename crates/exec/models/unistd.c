/* <unistd.h>: the variables of getopt, which is a stub except in a run of `main`. */

char *optarg = 0;
int optind = 1;
int opterr = 1;
int optopt = '?';
