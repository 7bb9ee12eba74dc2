// Values that only a solver finds.
// expect: all covered
// expect: no white-box
// test-contains: CHECK_INT(unlock(
int unlock(unsigned key, unsigned salt)
{
    if (key * 2654435761u + 7 != 0xdeadbeef)
        return 0;
    if ((key ^ salt) == 0x12345678)
        return 2;
    return 1;
}
