<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="chaski" tests="6" failures="1" errors="1">
  <testsuite name="x.c" tests="5" failures="1" errors="0" skipped="2">
    <testcase name="x_test" classname="x_c" file="x.c"/>
    <testcase name="uninitialised read in a call to x_low" classname="x_c" file="x.c">
      <skipped message="x.c:3: uninitialised read in a call to x_low, if guesses about inputs hold">x.c:3: uninitialised read in a call to x_low, if guesses about inputs hold
There is no reproducer.</skipped>
    </testcase>
    <testcase name="x_fault" classname="x_c" file="x.c">
      <failure message="x.c:3: division by zero in a call to x_low">x.c:3: division by zero in a call to x_low
To reproduce it: cc x_f.c x_fault</failure>
    </testcase>
    <testcase name="objectives of x_low" classname="x_c" file="x.c"/>
    <testcase name="objectives of x_high" classname="x_c" file="x.c">
      <skipped message="1 of 3 covered (33.3%), 1 interpreted">x.c:5: x &gt; 0 is true: x is hard
x.c:6: x &gt; 0 is true: x is hard</skipped>
    </testcase>
  </testsuite>
  <testsuite name="x2.c" tests="1" failures="0" errors="1" skipped="0">
    <testcase name="analysis" classname="x2_c" file="x2.c">
      <error message="x is">x is
bad</error>
    </testcase>
  </testsuite>
</testsuites>
