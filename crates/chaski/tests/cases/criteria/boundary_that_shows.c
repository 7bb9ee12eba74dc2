// gen: -c branch,boundary
// expect: all covered
// test-contains: CHECK_INT(surcharge(76, 2001), 0)
// test-contains: CHECK_INT(surcharge(78, 2001), 0)
// test-lacks: surcharge(76, 0)

/* With a light parcel, no test could tell `zone == 77` from `zone <= 77`. */
int surcharge(int zone, int grams)
{
    if (zone == 77 && grams > 2000)
        return 150;
    return 0;
}
