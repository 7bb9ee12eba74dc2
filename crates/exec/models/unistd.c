/* <unistd.h>: the variables of getopt, which is itself a stub. */

char *optarg = 0;
int optind = 1;
int opterr = 1;
int optopt = '?';
