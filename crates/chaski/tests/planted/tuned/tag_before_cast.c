struct job { int id; struct job *next; long cost; };
int is_costly(void *context)
{
    if (*(const unsigned char *)context != 3)
        return -1;
    struct job *job = context;
    if (job->next)
        return job->next->cost > 5 ? 2 : 1; // planted: object-creation
    return 0;
}
