// prove: -c branch
enum { limit = 10 };

int below(int k)
{
    int N = k & 3;
    return N < limit ? 1 : 0; // uncoverable: `N` is between 0 and 3
}
